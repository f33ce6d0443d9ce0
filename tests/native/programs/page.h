// All that a page does with tensors, as the steps of a random program.
#pragma once

#include <list>

#include "programs/layers.h"

namespace texel::test {

class Page {
 public:
  explicit Page(unsigned seed) : world(seed) {}

  /// What a step does depends on its seed and on the tensors that there are, so a program can be
  /// shortened by leaving steps out.
  void step(unsigned seed);
  /// Reads and disposes everything, and sees that nothing is held.
  void finish();

  World world;

 private:
  struct Variable {
    int id;
    Twin value;
  };

  /// A `data()` that has not settled.
  struct PendingRead {
    NodeRef node;
    std::unique_ptr<Download> download;
    Tensor expected;
    std::string name;
  };

  Twin anyTensor(Layers& layers);
  /// Runs `work` as in `tf.tidy`, and keeps its result.
  void tidy(const std::function<Twin(Layers&)>& work);
  Twin someLayers(Layers& layers, Twin x, bool meddles);
  void meddle(const Twin& temporary);
  void repeatFrame();
  void collectCrops();
  void loseTraining();
  void convolveByWinograd();
  void disposeOne();
  void read(const Twin& twin);
  void startReading(const Twin& twin);
  void settleRead();
  void exportOne();
  void grow();
  void train();
  void warmUp();
  void capture();
  void time();
  void build();
  void backUp();
  void loseContext();

  bool hasBegun_ = false;
  std::vector<Twin> kept_;
  std::vector<Twin> caches_;
  std::vector<Variable> variables_;
  std::list<PendingRead> reads_;
  Backup backup_{world.engine};
  std::map<int, Tensor> saved_;  ///< The variables' values at the last backup.
};

}  // namespace texel::test
