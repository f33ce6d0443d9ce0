#include <array>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <thread>

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/indexing.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "host/crew.h"
#include "host/evaluate.h"
#include "support.h"

namespace texel::test {
namespace {

/// The host's crew for as long as it exists.
class Threads final : public host::Crew {
 public:
  explicit Threads(int count) : count(count) { current = this; }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() override {
    dismiss();
    for (std::thread& worker : workers) worker.join();
    current = nullptr;
  }

  int count;
  bool areRefused = false;  ///< They seem to start, and never come.
  std::vector<std::thread> workers;
  std::atomic<int> asleep = 0;

 private:
  [[nodiscard]] int wantedThreads() const override { return count; }
  bool startWorker(int thread) override {
    if (!areRefused) workers.emplace_back([=, this] { serve(thread); });
    return true;
  }
  void sleep(Signal& signal, std::uint32_t value) override {
    ++asleep;
    signal.wait(value);
    --asleep;
  }
  void wakeAll(Signal& signal) override { signal.notify_all(); }
};

/// Layers whose sums round, so that their order shows.
Tensor randomNetwork(unsigned seed) {
  std::minstd_rand random(seed);
  const auto upTo = [&](int most) { return 1 + static_cast<int>(random() % most); };
  const int side = 3 + upTo(14);
  Tensor x = sample({upTo(2), side, side, upTo(20)}) * scalar(0.37);
  for (int layer = 0; layer < 6; ++layer) {
    const int channels = x.extent(3);
    const int taps = 2 * upTo(3) - 1;
    const Slide slide{side, side, taps, 1, 1, taps / 2};
    const std::array choices{
        convolve(x, sample({taps, taps, channels, upTo(30)}), slide, slide),
        convolveDepthwise(x, sample({taps, taps, channels, 1}), slide, slide) + sample({channels}),
        pool(Pool::Kind::Average, x, slide, slide),
        matmul(moveAxis(x, 1, 2), outside(sample({channels, upTo(30)}))),
        x - mean(x, {upTo(3)}),
        concat(std::array{x, reverse(x, 2)}, 3),
        gather(x, integers({0, channels - 1, 0}, {3}), 3, 0)};
    x = apply(Operator::Tanh, {choices[random() % choices.size()] * scalar(0.11)});
  }
  return x;
}

/// The number of threads changes in each pause.
std::vector<double> valuesWithPauses(const Tensor& tensor, Threads& threads) {
  const Subgraph subgraph({&tensor.node, 1}, &Node::isLeaf);
  host::Evaluation evaluation(subgraph, plan::needsOfTargets(subgraph), host::Heap::Keeps);
  int pieces = 0;
  while (!evaluation.advance([&](double) { return ++pieces % 7 == 0; })) {
    threads.count = 1 + pieces % 4;
  }
  evaluation.store();
  return valuesOf(tensor);
}

}  // namespace

TEST_CASE("random networks have the same bits with any number of threads, paused or not") {
  Threads threads(1);
  threads.sharesAll = true;
  for (unsigned seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    threads.count = 1;
    const auto expected = valuesOf(randomNetwork(seed));
    threads.count = 2 + static_cast<int>(seed % 3);
    REQUIRE(valuesOf(randomNetwork(seed)) == expected);
    REQUIRE(valuesWithPauses(randomNetwork(seed), threads) == expected);
  }
  CHECK(threads.piecesTaken > 0);
}

TEST_CASE("workers start only for work that is worth it, and sleep when there is none") {
  Threads threads(3);
  valuesOf(randomNetwork(1));
  CHECK(threads.workers.empty());
  CHECK(threads.threadsFor(1e9) == 3);
  CHECK(threads.threadsFor(1e3) == 1);
  CHECK(threads.workers.size() == 2);
  for (int wait = 0; wait < 3000 && threads.asleep < 2; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  CHECK(threads.asleep == 2);
}

TEST_CASE("the page's thread does the share of workers that never come") {
  Threads threads(1);
  threads.sharesAll = true;
  const auto expected = valuesOf(randomNetwork(2));
  threads.count = 4;
  threads.areRefused = true;
  CHECK(valuesOf(randomNetwork(2)) == expected);
  CHECK(threads.piecesTaken == 0);
}

}  // namespace texel::test
