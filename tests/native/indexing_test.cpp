#include "graph/indexing.h"

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <set>

#include "graph/elementwise.h"
#include "graph/ordering.h"
#include "graph/scan.h"
#include "support.h"

namespace texel::test {
namespace {

using Values = std::vector<double>;

std::size_t passes(const Tensor& tensor) { return planOf(tensor).program.passes.size(); }

std::size_t programs(const Tensor& tensor) {
  std::set<std::string> sources;
  const Plan plan = planOf(tensor);
  for (std::size_t i = 0; i < plan.program.passes.size(); ++i) {
    sources.insert(plan.shaderOf(i).source);
  }
  return sources.size();
}

Tensor segmentSum(int count) {
  return scatterAdd(sample({count, 8}), sample({count}, DType::Int32), count);
}

}  // namespace

TEST_CASE("indices out of range read zero and write nothing") {
  const Tensor indices = integers({INT32_MIN, 1, INT32_MAX, 1}, {4});
  const Tensor updates = floats({1, 2, 3, 4}, {4});
  CHECK(valuesOf(gather(floats({5, 6}, {2}), indices)) == Values{0, 6, 0, 6});
  CHECK(valuesOf(scatterAdd(updates, indices, 2)) == Values{0, 6});
  CHECK(valuesOf(scatterReplace(floats({8, 9}, {2}), updates, indices)) == Values{8, 4});
  CHECK(valuesOf(flattenCoordinates(integers({1, 2, 0, 3, INT32_MAX, 0}, {3, 2}), {2, 3})) ==
        Values{5, -1, -1});
}

TEST_CASE("NaN tops a top-k, and is passed over by an arg-reduction") {
  const Tensor x = floats({NAN, -0.0F, INFINITY, 0, -1}, {5});
  CHECK(valuesOf(topIndices(x, 4)) == Values{0, 2, 1, 3});
  CHECK(valuesOf(argReduce(Operator::Maximum, x, 0)) == Values{2});
  CHECK(valuesOf(argReduce(Operator::Minimum, x, 0)) == Values{4});
}

TEST_CASE("a scan can leave out each element, and run backwards") {
  const Tensor x = integers({1, 2, 3, 4, 5, 6}, {3, 2});
  CHECK(valuesOf(scan(Operator::Add, x, 0, {.isExclusive = true, .isReversed = true})) ==
        Values{8, 10, 5, 6, 0, 0});
}

TEST_CASE("a gather computes only the elements that it picks") {
  CHECK(passes(gather(sample({100, 8}) * scalar(2), integers({3, 1}, {2})) + scalar(1)) == 1);
}

TEST_CASE("a small top-k of a long row takes few passes") {
  CHECK(passes(topIndices(sample({1, 1000}), 5)) == 1);
  CHECK(passes(topIndices(sample({4, 30000}) + scalar(1), 16)) == 3);
}

TEST_CASE("doubling a scatter adds a pass and no program") {
  CHECK(passes(segmentSum(8)) == 1);
  CHECK(passes(segmentSum(8192)) == passes(segmentSum(4096)) + 1);
  CHECK(programs(segmentSum(8192)) == programs(segmentSum(4096)));
}

TEST_CASE("a scan takes two more passes for a row 16 times as long") {
  CHECK(passes(scan(Operator::Add, sample({2, 64}), 1)) == 1);
  CHECK(passes(scan(Operator::Add, sample({2, 1024}), 1)) == 3);
  CHECK(passes(scan(Operator::Add, sample({2, 16384}), 1)) == 5);
}

}  // namespace texel::test
