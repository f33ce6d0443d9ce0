#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "host/widen.h"
#include "support.h"

namespace texel::test {

using Values = std::vector<double>;

TEST_CASE("matmul is the sum of products, at sizes that fill no tile") {
  for (const int rows : {1, 5, 70}) {
    for (const int columns : {1, 4, 13}) {
      const Tensor a = sample({rows, 7});
      const Tensor b = sample({columns, 7});
      const Values expected = valuesOf(sum(reshape(a, {rows, 1, 7}) * b, {2}));
      CHECK(valuesOf(matmul(a, transpose(b, {1, 0}))) == expected);
      const Tensor flipped = transpose(a, {1, 0});
      const Tensor right = transpose(b, {1, 0});
      valuesOf(flipped);
      valuesOf(right);
      CHECK(valuesOf(matmul(transpose(flipped, {1, 0}), right)) == expected);
    }
  }
}

TEST_CASE("matmul is right where its matrix is cut into pieces, and for integers") {
  for (const DType dtype : {DType::Float32, DType::Int32}) {
    for (const Shape& sides : {Shape{66, 900, 43}, Shape{1, 900, 43}, Shape{6, 21, 3}}) {
      const Tensor a = sample({2, sides[0], sides[1]}, dtype);
      const Tensor b = sample({2, sides[1], sides[2]}, dtype);
      // Whole numbers add up exactly, so sums along the rows may be taken before or after.
      CHECK(valuesOf(sum(matmul(a, b), {1})) ==
            valuesOf(sum(moveAxis(sum(a, {1}), 1, 2) * b, {1})));
    }
  }
}

TEST_CASE("convolutions are their definitions, at every edge and for any number of channels") {
  const Slide y{3, 2, 2, 2, 1, 1};
  for (const Slide& x :
       {Slide{11, 11, 3, 1, 1, 1}, Slide{13, 7, 5, 2, 1, 2}, Slide{9, 9, 3, 1, 2, 2},
        Slide{2, 8, 4, 1, 1, 5}, Slide{21, 11, 3, 2, 2, 2}}) {
    for (const int channels : {2, 5, 9, 18}) {
      const Tensor images = sample({2, y.input, x.input, channels});
      const Tensor filter = sample({y.taps, x.taps, channels, 1});
      const Tensor padded = pad(pad(images, 1, y.padding, 9), 2, x.padding, 9);
      const Tensor scales = sample({channels});
      Tensor expected = scalar(0);
      for (int tapY = 0; tapY < y.taps; ++tapY) {
        for (int tapX = 0; tapX < x.taps; ++tapX) {
          const Tensor rows = slice(padded, 1, tapY * y.dilation, y.output, y.stride);
          expected =
              expected + slice(rows, 2, tapX * x.dilation, x.output, x.stride) *
                             reshape(slice(slice(filter, 0, tapY, 1), 1, tapX, 1), {channels});
        }
      }
      CHECK(valuesOf(convolveDepthwise(images, filter, y, x)) == valuesOf(expected));
      CHECK(valuesOf(convolve(images, filter * scales, y, x)) ==
            valuesOf(sum(expected, {3}) * scales));
    }
  }
}

TEST_CASE("windows leave out the taps that fall outside") {
  const Tensor images = floats({1, 2, 3, 4}, {1, 1, 4, 1});
  const Slide y{1, 1, 1};
  const Slide x{4, 4, 3, 1, 1, 1};
  CHECK(valuesOf(convolve(images, floats({100, 10, 1}, {1, 3, 1, 1}), y, x)) ==
        Values{12, 123, 234, 340});
  CHECK(valuesOf(pool(Pool::Kind::Average, images, y, x)) == Values{1.5, 2, 3, 3.5});
  CHECK(valuesOf(pool(Pool::Kind::Max, scalar(0) - images, y, x)) == Values{-1, -1, -2, -3});
}

TEST_CASE("a depthwise convolution is one convolution for each channel") {
  const Tensor images = sample({2, 5, 6, 23});
  const Tensor filter = sample({3, 2, 23, 1});
  const Slide y{5, 3, 3, 2, 1, 1};
  const Slide x{6, 4, 2, 1, 2, 0};
  std::vector<Tensor> channels;
  for (int c = 0; c < 23; ++c) {
    channels.push_back(convolve(slice(images, 3, c, 1), slice(filter, 2, c, 1), y, x));
  }
  CHECK(valuesOf(convolveDepthwise(images, filter, y, x)) == valuesOf(concat(channels, 3)));
}

TEST_CASE("bytes are widened in place, whatever their number") {
  for (const int count : {0, 1, 4, 7, 300}) {
    std::vector<Word> words(count);
    std::vector<Word> expected;
    for (int i = 0; i < count; ++i) {
      expected.push_back(i * 37 % 256);
      reinterpret_cast<std::uint8_t*>(words.data())[3 * count + i] = expected.back();
    }
    host::widenBytes(words);
    CHECK(words == expected);
  }
}

TEST_CASE("int32 wraps, and its division never traps") {
  const Tensor a = integers({INT32_MAX, INT32_MIN, -7, 5}, {4});
  const Tensor b = integers({1, -1, 2, 0}, {4});
  CHECK(valuesOf(a + b) == Values{INT32_MIN, INT32_MAX, -5, 5});
  CHECK(valuesOf(apply(Operator::FloorDiv, {a, b})) == Values{INT32_MAX, INT32_MIN, -4, 0});
  CHECK(valuesOf(apply(Operator::Mod, {a, b})) == Values{0, 0, 1, 0});
  CHECK(valuesOf(cast(floats({NAN, 1e20F, -1.9F}, {3}), DType::Int32)) == Values{0, INT32_MAX, -1});
}

TEST_CASE("a loop overwrites no input that is still in use") {
  const Tensor x = floats({1, 2}, {2}) + scalar(1);
  CHECK(valuesOf(x * x + x) == Values{6, 12});
  CHECK(valuesOf(x) == Values{2, 3});
}

}  // namespace texel::test
