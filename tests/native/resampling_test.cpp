#include "graph/resampling.h"

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <numeric>

#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/node.h"
#include "support.h"

namespace texel::test {
namespace {

using Values = std::vector<double>;

double dot(const Tensor& a, const Tensor& b) {
  const Values left = valuesOf(a);
  return std::inner_product(left.begin(), left.end(), valuesOf(b).begin(), 0.0);
}

}  // namespace

TEST_CASE("resizing by whole factors is a view") {
  const Tensor x = integers({1, 2, 3, 4}, {1, 1, 4, 1});
  const Tensor wider = resize(x, {1, 8}, Interpolation::Nearest, Alignment::Edges);
  const Tensor narrower = resize(x, {2, 2}, Interpolation::Nearest, Alignment::Edges);
  CHECK(wider.node->as<View>());
  CHECK(narrower.node->as<View>());
  CHECK(valuesOf(wider) == Values{1, 1, 2, 2, 3, 3, 4, 4});
  CHECK(valuesOf(narrower) == Values{2, 4, 2, 4});
}

TEST_CASE("the gradient of resizing is its transpose, for all small sizes") {
  for (const auto interpolation : {Interpolation::Nearest, Interpolation::Bilinear}) {
    for (const auto alignment : {Alignment::Origin, Alignment::Corners, Alignment::Edges}) {
      for (int from = 1; from < 10; ++from) {
        for (int to = 1; to < 10; ++to) {
          const Tensor x = sample({2, 3, from, 2});
          const Tensor dy = sample({2, 3, to, 2});
          const double forward = dot(resize(x, {3, to}, interpolation, alignment), dy);
          const double back = dot(resizeGradient(dy, {3, from}, interpolation, alignment), x);
          CAPTURE(interpolation, alignment, from, to);
          CHECK(std::abs(forward - back) < 1e-3);
        }
      }
    }
  }
}

TEST_CASE("a frame is mirrored, cast, shrunk and normalised in one pass") {
  const Tensor frame = reverse(sample({1, 48, 64, 3}, DType::Int32), 2);
  const Tensor small = resize(frame, {20, 20}, Interpolation::Bilinear, Alignment::Origin);
  CHECK(planOf(small / scalar(127.5) - scalar(1)).program.passes.size() == 1);
}

TEST_CASE("wild boxes and matrices read nothing out of bounds") {
  const Tensor image = full({1, 2, 2, 1}, 1, DType::Float32);
  for (const float wild : {NAN, INFINITY, -3e38F, 3e9F}) {
    const Tensor box = floats({wild, wild, wild, wild}, {1, 4});
    CHECK(valuesOf(cropAndResize(image, box, integers({0}, {1}), {1, 2}, Interpolation::Bilinear,
                                 7)) == Values{7, 7});
    for (const auto border : {Warp::Border::Constant, Warp::Border::Reflect, Warp::Border::Wrap}) {
      const Tensor matrix = floats({1, 0, wild, 0, 1, wild, 0, 0}, {1, 8});
      CHECK(valuesOf(project(image, matrix, {1, 2}, Interpolation::Bilinear, border, 1)) ==
            Values{1, 1});
    }
  }
}

}  // namespace texel::test
