// The ops of random programs.
#pragma once

#include "programs/world.h"

namespace texel::test {

/// Records layers, and remembers every tensor that it makes, as `tf.tidy` does.
class Layers {
 public:
  /// `earlier` are the tensors that a layer may use besides its input.
  Layers(World& world, std::vector<Twin> earlier) : world_(world), earlier_(std::move(earlier)) {}

  /// Small whole numbers, or a picture, or a batch of a larger array.
  Twin input();
  /// Any layer. Its values are small again.
  Twin any(const Twin& x);
  Twin dense(const Twin& x, const Twin& weights);
  Twin small(const Shape& shape);
  Twin bounded(const Twin& x);
  Twin call(const char* name, const std::vector<Twin>& inputs, const Function& function);

  /// In order.
  std::vector<Twin> made;

 private:
  Twin track(const Twin& twin) { return made.emplace_back(twin); }
  Twin partnerOf(const Twin& x);
  [[nodiscard]] int largeNumber() const;
  Twin weights(const Shape& shape);
  Twin dense(const Twin& x, int columns);
  Twin elementwise(const Twin& x);
  Twin view(const Twin& x);
  Twin window(const Twin& x);
  Twin upsampled(const Twin& x);
  Twin gated(const Twin& x);
  Twin normed(const Twin& x);
  Twin widened(const Twin& x);
  Twin statistics(const Twin& x);
  Twin branches(const Twin& x);
  Twin lookUp();

  World& world_;
  std::vector<Twin> earlier_;
};

}  // namespace texel::test
