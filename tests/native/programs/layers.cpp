#include "programs/layers.h"

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/indexing.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "graph/resampling.h"
#include "support.h"

namespace texel::test {
namespace {

using Inputs = const std::vector<Tensor>&;

Tensor relu(const Tensor& x) { return apply(Operator::Clip, {x, scalar(0), scalar(5)}); }

}  // namespace

Twin Layers::call(const char* name, const std::vector<Twin>& inputs, const Function& function) {
  return track(world_.call(name, inputs, function));
}

Twin Layers::small(const Shape& shape) {
  return track(world_.write(shape, [&](int) { return static_cast<float>(world_.below(7) - 3); }));
}

Twin Layers::bounded(const Twin& x) {
  return call("Mod", {x},
              [](Inputs in) { return apply(Operator::Mod, {in[0], scalar(7)}) - scalar(3); });
}

Twin Layers::input() {
  const int rows = world_.pick({1, 3, 8, 16, 36, 64, 256});
  const int columns = world_.pick({4, 5, 8, 16});
  switch (world_.below(6)) {
    case 0:
      return bounded(call("Cast", {track(world_.writePicture(rows))},
                          [](Inputs in) { return cast(in[0], DType::Float32); }));
    case 1:
      return call("Batch", {small({3 * rows, columns})},
                  [rows, first = world_.below(2 * rows)](Inputs in) {
                    return slice(in[0], 0, first, rows);
                  });
    default:
      return small({rows, columns});
  }
}

Twin Layers::partnerOf(const Twin& x) {
  std::vector<Twin> alike = earlier_;
  std::erase_if(alike, [&](const Twin& other) { return other.shape != x.shape; });
  if (!alike.empty() && world_.below(3) > 0) return alike[world_.below(alike.size())];
  return small(world_.pick<Shape>({x.shape, {1, x.shape[1]}, {x.shape[0], 1}, {1, 1}}));
}

/// No half holds it, unless weights are rounded to halves.
int Layers::largeNumber() const { return world_.scheduler->options.usesHalf ? 1 : 2049; }

/// Halves, levels of a grid that no half holds, or neither.
Twin Layers::weights(const Shape& shape) {
  const int kind = world_.below(3);
  if (kind == 0) return small(shape);
  const int step = largeNumber();
  return track(world_.write(shape, [&](int i) {
    const int level = world_.below(21) - 10;
    return static_cast<float>(level * step + (kind == 2 && i % 5 == 0 ? world_.below(3) : 0));
  }));
}

Twin Layers::dense(const Twin& x, const Twin& weights) {
  return call("MatMul", {x, weights}, [](Inputs in) { return matmul(in[0], in[1]); });
}

Twin Layers::dense(const Twin& x, int columns) {
  const int depth = x.shape[1];
  const double fill = world_.pick({0, 1, largeNumber()});
  switch (world_.below(5)) {
    case 0:
      return dense(x, call("Transpose", {weights({columns, depth})},
                           [](Inputs in) { return transpose(in[0], {1, 0}); }));
    case 1:
      return dense(x, call("Pad", {weights({depth, columns - 1})},
                           [fill](Inputs in) { return pad(in[0], 1, 1, 0, fill); }));
    default:
      return dense(x, weights({depth, columns}));
  }
}

Twin Layers::elementwise(const Twin& x) {
  using enum Operator;
  const Operator op = world_.pick({Add, Sub, Multiply, Maximum});
  const Twin y = call(infoOf(op).name, {x, partnerOf(x)},
                      [op](Inputs in) { return apply(op, {in[0], in[1]}); });
  return world_.below(2) == 0 ? bounded(y)
                              : call("Relu", {y}, [](Inputs in) { return relu(in[0]); });
}

Twin Layers::view(const Twin& x) {
  const int axis = world_.below(2);
  const int count = 1 + world_.below(x.shape[axis]);
  const int first = world_.below(x.shape[axis] - count + 1);
  switch (world_.below(x.shape[0] > 64 ? 3 : 5)) {
    case 0:
      return call("Slice", {x}, [=](Inputs in) { return slice(in[0], axis, first, count); });
    case 1:
      return call("Reverse", {x}, [=](Inputs in) { return reverse(in[0], axis); });
    case 2:
      return call("Corner", {x}, [](Inputs in) { return slice(in[0], 0, 0, 1); });
    case 3:
      return call("Transpose", {x}, [](Inputs in) { return transpose(in[0], {1, 0}); });
    default:
      return call("Pad", {x}, [=](Inputs in) { return pad(in[0], 0, first % 4, 1, axis); });
  }
}

/// Takes the rows as the pixels of an image.
Twin Layers::window(const Twin& x) {
  const int channels = x.shape[1];
  const int width = x.shape[0] % 4 == 0 ? 4 : 1;
  const int height = x.shape[0] / width;
  const int stride = world_.pick({1, 1, 2});
  const Slide down{height, ceilDivide(height, stride), 3, stride, 1, 1};
  const Slide across{width, width, 3, 1, 1, 1};
  const Twin image = World::reshaped(x, {1, height, width, channels});
  const auto asRows = [](const Tensor& y) { return reshape(y, {-1, y.shape[3]}); };
  switch (world_.below(3)) {
    case 0:
      return call("Pool", {image},
                  [=](Inputs in) { return asRows(pool(Pool::Kind::Max, in[0], down, across)); });
    case 1:
      return bounded(call("Convolution",
                          {image, small({3, 3, channels, world_.pick({4, channels})})},
                          [=](Inputs in) { return asRows(convolve(in[0], in[1], down, across)); }));
    default:
      const Twin y = call("Depthwise", {image, small({3, 3, channels, 1})}, [=](Inputs in) {
        return asRows(convolveDepthwise(in[0], in[1], down, across));
      });
      return bounded(dense(y, small({channels, 4})));
  }
}

/// The weights are quarters, so four times the result is whole.
Twin Layers::upsampled(const Twin& x) {
  const int width = x.shape[0] % 4 == 0 ? 4 : 1;
  const int height = x.shape[0] / width;
  const Twin image = World::reshaped(x, {1, height, width, x.shape[1]});
  Twin wide = call("Resize", {image}, [=](Inputs in) {
    return resize(in[0], {height, 2 * width}, Interpolation::Bilinear, Alignment::Edges);
  });
  if (world_.below(2) == 0) {
    wide = track(world_.call("Conv2D", {wide, small({1, 1, x.shape[1], 4})}, {"x", "filter"}));
  }
  return bounded(call("Rows", {wide},
                      [](Inputs in) { return reshape(in[0], {-1, in[0].shape[3]}) * scalar(4); }));
}

Twin Layers::gated(const Twin& x) {
  const bool isSqueezed = world_.below(2) == 0;
  const Twin gate = isSqueezed
                        ? bounded(call("Squeeze", {x}, [](Inputs in) { return sum(in[0], {0}); }))
                        : small({x.shape[1]});
  const Twin scaled = isSqueezed ? call("Excite", {x, gate, partnerOf(x)},
                                        [](Inputs in) { return in[0] * in[1] + in[2]; })
                                 : call("Gate", {x, gate}, [](Inputs in) { return in[0] * in[1]; });
  return bounded(dense(scaled, small({x.shape[1], 8})));
}

Twin Layers::normed(const Twin& x) {
  const Twin product = dense(x, 8);
  const Twin variance = track(world_.write({8}, [](int) { return 1.F; }));
  return bounded(track(world_.call("FusedBatchNorm", {product, small({8}), variance, small({8})},
                                   {"x", "mean", "variance", "scale"})));
}

/// A layer with no activation, and many channels for the window after it.
Twin Layers::widened(const Twin& x) {
  const Twin biased = call("Add", {dense(x, small({x.shape[1], 32})), small({32})},
                           [](Inputs in) { return in[0] + in[1]; });
  return bounded(window(biased));
}

Twin Layers::statistics(const Twin& x) {
  const Twin centred =
      call("Centre", {x}, [](Inputs in) { return in[0] - reduce(Operator::Maximum, in[0], {1}); });
  return bounded(call("Scale", {centred}, [](Inputs in) { return in[0] * sum(in[0], {1}); }));
}

Twin Layers::branches(const Twin& x) {
  std::vector<Twin> parts;
  for (int count = 2 + world_.below(2); count > 0; --count) {
    parts.push_back(
        call("Relu", {dense(x, world_.pick({4, 8}))}, [](Inputs in) { return relu(in[0]); }));
  }
  return call("Join", parts, [](Inputs in) { return concat(in, 1); });
}

Twin Layers::lookUp() {
  Twin table = weights({24, 8});
  if (world_.below(2) == 0) {
    table = call("Pad", {table}, [fill = world_.pick({0, -1000001})](Inputs in) {
      return pad(in[0], 0, 1, 0, fill);
    });
  }
  std::vector<int> indices(world_.pick({3, 40}));
  for (int& index : indices) index = world_.below(24);
  return bounded(call("Gather", {table}, [indices](Inputs in) {
    return gather(in[0], integers(indices, {static_cast<int>(indices.size())}));
  }));
}

Twin Layers::any(const Twin& x) {
  earlier_.push_back(x);
  // Longer sums of the largest weights would not be exact.
  if (x.shape[1] > 64) return call("Slice", {x}, [](Inputs in) { return slice(in[0], 1, 0, 16); });
  switch (world_.below(15)) {
    case 0:
    case 1:
      return elementwise(x);
    case 2:
      return bounded(dense(x, world_.pick({4, 8, 20})));
    case 3:
      return call("Relu", {dense(x, world_.pick({4, 32}))}, [](Inputs in) { return relu(in[0]); });
    case 4:
    case 5:
      return view(x);
    case 6:
    case 7:
      return window(x);
    case 8:
      return normed(x);
    case 9:
      return statistics(x);
    case 10:
      return branches(x);
    case 11:
      return widened(x);
    case 12:
      return x.shape[0] > 256 ? view(x) : upsampled(x);
    case 13:
      return gated(x);
    default:
      return lookUp();
  }
}

}  // namespace texel::test
