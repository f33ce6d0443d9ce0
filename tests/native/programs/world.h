// What a random program runs in: an engine on a recording device, and beside it one that computes
// each call at once on the host. Every tensor is in both.
#pragma once

#include <random>

#include "engine/backup.h"
#include "engine/recording.h"
#include "oracle.h"

namespace texel::test {

/// A matrix of floats. All values are whole numbers, so every way of computing them agrees.
struct Twin {
  int name;
  int handle;
  int plainHandle;
  Shape shape;
  bool mustSurvive = false;    ///< It has a copy on the host, so no loss may take it.
  bool isSavedAsView = false;  ///< That copy is its source's, and serves only until it is computed.
};

using Function = std::function<Tensor(const std::vector<Tensor>&)>;

class World {
 public:
  /// The seed chooses the device, the thresholds, and which optimizations are off.
  explicit World(unsigned seed);

  int below(std::size_t count) { return static_cast<int>(random() % count); }
  template <typename Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }

  /// As from `tf.tensor`.
  Twin write(const Shape& shape, const std::function<float(int)>& valueAt);
  /// As `adoptPicture` or `adoptTexture` gives one.
  Twin writePicture(int rows);
  /// Runs a function of the graph's builders as a kernel.
  Twin call(const char* name, const std::vector<Twin>& inputs, const Function& function);
  /// Runs one of the real kernels. Its inputs have these names.
  Twin call(const char* name, const std::vector<Twin>& inputs,
            const std::vector<const char*>& names);
  /// Takes over results of the two engines.
  Twin adopt(const Tensor& tensor, const Tensor& plainTensor);
  void dispose(const Twin& twin);
  static Twin reshaped(Twin twin, Shape shape);
  [[nodiscard]] Tensor tensorOf(const Twin& twin) const;
  [[nodiscard]] Tensor plainOf(const Twin& twin) const;

  void replaceDevice();
  /// Runs one thing that a page may do. Only a loss or a refusal may make it throw.
  bool attempt(const std::function<void()>& action, bool mustSurvive = false);
  void expect(bool holds, const std::string& fault);
  void expectEqual(const Source& actual, const Tensor& expected, const std::string& what);
  void note(const auto&... pieces) { append(listing, pieces..., "\n"); }

  std::mt19937 random;
  DeviceLog log;
  Oracle oracle{log, true};
  std::shared_ptr<Scheduler> scheduler = std::make_shared<Scheduler>(true);
  RecordingDevice* device = nullptr;
  Engine engine{scheduler};
  Engine plain{nullptr};
  int losses = 0;
  std::string listing;

 private:
  Twin run(const kernels::Kernel& kernel, const std::vector<Twin>& inputs,
           const std::vector<const char*>& names);

  int names_ = 0;
};

}  // namespace texel::test
