#include <catch2/catch_test_macros.hpp>
#include <random>

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/indexing.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "host/evaluate.h"
#include "passes/partition.h"
#include "support.h"

namespace texel::test {
namespace {

std::ptrdiff_t countGroups(const Tensor& tensor) {
  return std::ranges::count(findRoots(problemOf({tensor})), true);
}

std::vector<double> computed(const Tensor& tensor, bool storesAll, host::Heap heap) {
  const Subgraph subgraph({&tensor.node, 1}, &Node::isLeaf);
  std::vector<plan::Need> needs = plan::needsOfTargets(subgraph);
  if (storesAll) std::ranges::fill(needs, plan::Need::Stored);
  host::evaluate(subgraph, needs, heap);
  return valuesOf(tensor);
}

/// Elementwise work over products, views and constants of many periods. Some steps keep a handle.
Tensor randomGraph(unsigned seed, std::vector<Tensor>& held) {
  std::minstd_rand random(seed);
  const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
  const Shape shape{1 + below(30), 1 + below(9), 1 + below(30)};
  std::vector<Tensor> values{sample(shape), broadcastTo(sample({shape[2]}), shape),
                             broadcastTo(sample({shape[1], shape[2]}), shape),
                             broadcastTo(sample({shape[1], 1}), shape),
                             full(shape, 2, DType::Float32)};
  for (int steps = 1 + below(40); steps > 0; --steps) {
    const Tensor a = values[values.size() - 1 - below(3)];
    const Tensor b = values[below(values.size())];
    const Tensor choices[] = {
        a + b,
        b - a,
        a * b * scalar(0.25),
        apply(Operator::Clip, {a, scalar(-3), b}),
        apply(Operator::Clip, {b + a, scalar(-3), scalar(2)}),
        apply(Operator::Clip, {b + a * b, scalar(0), scalar(6)}),
        a * scalar(0.17) * apply(Operator::Clip, {a + scalar(3), scalar(0), scalar(6)}),
        (a + scalar(0.3)) * b + (b + a + a),
        select(apply(Operator::Less, {a, b}), b, scalar(1)),
        matmul(a, sample({shape[2], shape[2]})) * scalar(0.125),
        reverse(a, 1) + a,
        a - reduce(Operator::Maximum, b, {2})};
    values.push_back(
        apply(Operator::Minimum,
              {apply(Operator::Abs, {choices[below(std::size(choices))]}), scalar(9)}));
    if (below(4) == 0) held.push_back(values.back());
  }
  return values.back();
}

}  // namespace

TEST_CASE("on the host, a layer's bias, norm, residual and activation are one group with it") {
  const Tensor x = sample({1, 6, 6, 4});
  const Slide slide{6, 6, 3, 1, 1, 1};
  const Tensor y = convolve(x, sample({3, 3, 4, 4}), slide, slide);
  const Tensor factor = apply(Operator::Rsqrt, {broadcastTo(sample({4}), x.shape) + scalar(9)});
  const Tensor normal = (y - sample({4})) * factor + x;
  CHECK(countGroups(normal * apply(Operator::Sigmoid, {normal})) == 1);
  CHECK(countGroups(y + convolve(x, sample({3, 3, 4, 4}), slide, slide)) == 2);
  CHECK(countGroups(y + reverse(y, 1)) == 2);
}

TEST_CASE("fusion on the host changes no value, not even of a step that is read afterwards") {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    CAPTURE(seed);
    std::vector<Tensor> fused;
    std::vector<Tensor> stored;
    const Tensor actual = randomGraph(seed, fused);
    const Tensor expected = randomGraph(seed, stored);
    REQUIRE(computed(actual, false, host::Heap::Keeps) ==
            computed(expected, true, host::Heap::Lends));
    for (std::size_t i = 0; i < fused.size(); ++i) {
      REQUIRE(valuesOf(fused[i]) == valuesOf(stored[i]));
    }
  }
}

TEST_CASE("the host packs a weight once where it may keep it, and else leaves nothing behind") {
  for (const host::Heap heap : {host::Heap::Keeps, host::Heap::Lends}) {
    int wordsRead = 0;
    const Tensor weights = outside(sample({300, 70}), &wordsRead);
    const auto expected = valuesOf(matmul(sample({5, 300}), sample({300, 70})));
    for (int frame = 0; frame < 2; ++frame) {
      CHECK(computed(matmul(sample({5, 300}), weights), false, heap) == expected);
    }
    const bool keeps = heap == host::Heap::Keeps;
    CHECK(wordsRead == weights.size() * (keeps ? 1 : 2));
    CHECK((weights.node->derivatives().packed != nullptr) == keeps);
    CHECK(!weights.node->host()->onHeap());
  }
}

TEST_CASE("weights that need no packing are kept on the heap likewise") {
  const Slide slide{4, 4, 3, 1, 1, 1};
  const auto network = [&](const Tensor& filter, const Tensor& matrix) {
    const Tensor x = convolveDepthwise(sample({1, 4, 4, 9}), filter, slide, slide);
    return matmul(reshape(x, {1, 144}), matrix);
  };
  const auto expected = valuesOf(network(sample({3, 3, 9, 1}), sample({144, 70})));
  for (const host::Heap heap : {host::Heap::Keeps, host::Heap::Lends}) {
    int wordsRead = 0;
    const Tensor filter = outside(sample({3, 3, 9, 1}), &wordsRead);
    const Tensor matrix = outside(sample({144, 70}), &wordsRead);
    for (int frame = 0; frame < 2; ++frame) {
      const Tensor result = network(filter, matrix);
      CHECK(computed(result, false, heap) == expected);
    }
    CHECK(wordsRead == (filter.size() + matrix.size()) * (heap == host::Heap::Keeps ? 1 : 2));
  }
}

TEST_CASE("in the device's place, the host reads only the rows of a table that it needs") {
  int wordsRead = 0;
  const Tensor table = outside(sample({1000, 30}), &wordsRead);
  const auto rowsOf = [](const Tensor& x) {
    return reverse(slice(x, 0, 500, 2), 1) + gather(x, integers({999, 3}, {2}), 0, 0);
  };
  CHECK(computed(rowsOf(table), false, host::Heap::Lends) == valuesOf(rowsOf(sample({1000, 30}))));
  CHECK(wordsRead == 4 * 30);
}

TEST_CASE("the host has one of several downloaded frames at a time") {
  std::vector<NodeRef> corners;
  for (int frame = 0; frame < 4; ++frame) {
    corners.push_back(slice(leaf({64, 64}, DType::Float32) + scalar(1), 0, 0, 1).node);
  }
  const Subgraph subgraph(corners, &Node::isLeaf);
  std::weak_ptr<const Source> last;
  int downloads = 0;
  host::evaluate(subgraph, plan::needsOfTargets(subgraph), host::Heap::Lends, [&](Node& node) {
    CHECK(last.expired());
    storeOnHost(node, sample({64, 64}).node->host());
    last = node.host();
    ++downloads;
  });
  CHECK(downloads == 4);
  CHECK(corners[3]->host()->onHeap()->as<float>()[0] == -4);
}

}  // namespace texel::test
