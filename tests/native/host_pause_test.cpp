#include <array>
#include <catch2/catch_test_macros.hpp>

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/ordering.h"
#include "graph/reduction.h"
#include "graph/scan.h"
#include "host/evaluate.h"
#include "support.h"

namespace texel::test {
namespace {

const Slide same{40, 40, 3, 1, 1, 1};

host::Evaluation evaluationOf(const Tensor& tensor, host::Heap heap = host::Heap::Keeps) {
  const Subgraph subgraph({&tensor.node, 1}, &Node::isLeaf);
  return {subgraph, plan::needsOfTargets(subgraph), heap};
}

bool advanceOnePiece(host::Evaluation& evaluation) {
  return evaluation.advance([](double) { return true; });
}

/// Gives the number of pieces.
int finish(host::Evaluation& evaluation) {
  int pieces = 0;
  while (!advanceOnePiece(evaluation)) ++pieces;
  evaluation.store();
  return pieces;
}

/// Its sums round, so their order shows.
Tensor network(const Tensor& filter) {
  const Tensor x = sample({1, 40, 40, 8}) * scalar(0.37);
  const Tensor y = apply(Operator::Tanh, {convolve(x, filter, same, same) * scalar(0.01)});
  const Tensor z = convolveDepthwise(y, sample({3, 3, 24, 1}), same, same) + y;
  return concat(std::array{z - mean(z, {1, 2}), pool(Pool::Kind::Average, y, same, same)}, 3);
}

}  // namespace

TEST_CASE("an evaluation has the same bits if it is paused after every piece") {
  const Tensor result = network(sample({3, 3, 8, 24}));
  host::Evaluation evaluation = evaluationOf(result);
  CHECK(finish(evaluation) > 20);
  CHECK(result.node->isLeaf());
  CHECK(valuesOf(result) == valuesOf(network(sample({3, 3, 8, 24}))));
}

TEST_CASE("one large product, and the packing of its weights, are many pieces") {
  int wordsRead = 0;
  const Tensor result = matmul(sample({8, 600}), outside(sample({600, 600}), &wordsRead));
  host::Evaluation evaluation = evaluationOf(result, host::Heap::Lends);
  int piecesOfProduct = 0;
  for (int before = 0; !advanceOnePiece(evaluation); before = wordsRead) {
    CHECK(wordsRead - before <= 600 * 600 / 10);
    piecesOfProduct += static_cast<int>(wordsRead == before);
  }
  CHECK(wordsRead == 600 * 600);
  CHECK(piecesOfProduct >= 10);
}

TEST_CASE("a long sum is many pieces") {
  const Tensor result = sum(full({1 << 20}, 3, DType::Float32) + scalar(1), {0});
  host::Evaluation evaluation = evaluationOf(result);
  CHECK(finish(evaluation) > 20);
  CHECK(valuesOf(result) == std::vector<double>{4 << 20});
}

TEST_CASE("loops along a long axis carry their state from piece to piece") {
  constexpr int length = 150'000;
  std::vector<int> elements(2 * length);
  for (int i = 0; i < 2 * length; ++i) elements[i] = i % 1000;
  elements[length - 7] = elements[length + 5] = 5000;
  elements[3] = elements[2 * length - 1] = 4000;
  const Tensor rows = integers(elements, {2, length});
  CHECK(valuesOf(argReduce(Operator::Maximum, rows, 1)) == std::vector<double>{length - 7, 5});
  CHECK(valuesOf(topIndices(rows, 2)) == std::vector<double>{length - 7, 3, 5, length - 1});
  CHECK(valuesOf(slice(scan(Operator::Add, rows, 1), 1, length - 1, 1)) ==
        valuesOf(sum(rows, {1})));
}

TEST_CASE("an evaluation changes no node until it stores") {
  const Tensor result = network(sample({3, 3, 8, 24}));
  host::Evaluation evaluation = evaluationOf(result);
  CHECK(evaluation.advance([](double) { return false; }));
  CHECK(!result.node->isLeaf());
  evaluation.store();
  CHECK(result.node->isAtHand());
}

TEST_CASE("a paused evaluation outlives whatever happens to the graph") {
  const auto expected = valuesOf(network(sample({3, 3, 8, 24})));
  for (int pieces = 0; pieces < 16; ++pieces) {
    CAPTURE(pieces);
    Tensor filter = outside(sample({3, 3, 8, 24}));
    const Tensor result = network(filter);
    host::Evaluation evaluation = evaluationOf(result);
    for (int piece = 0; piece < pieces; ++piece) REQUIRE(!advanceOnePiece(evaluation));

    // This drops the recipe, and with it all inputs but the filter, whose panels it may share.
    CHECK(valuesOf(result) == expected);
    const Elements first = result.node->host();
    filter.node->derivatives() = {};
    filter = scalar(0);

    finish(evaluation);
    CHECK(result.node->host() == first);
  }
}

TEST_CASE("an evaluation downloads its inputs at the start, and then has its own share of them") {
  const Tensor input = leaf({64, 64}, DType::Float32);
  const Tensor result = input + scalar(1);
  const Subgraph subgraph({&result.node, 1}, &Node::isLeaf);
  host::Evaluation evaluation(subgraph, plan::needsOfTargets(subgraph), host::Heap::Lends,
                              [](Node& node) { storeOnHost(node, sample({64, 64}).node->host()); });
  REQUIRE(input.node->host());
  dropHostCopy(*input.node);
  finish(evaluation);
  CHECK(valuesOf(result) == valuesOf(sample({64, 64}) + scalar(1)));
}

}  // namespace texel::test
