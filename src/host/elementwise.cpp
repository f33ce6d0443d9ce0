#include <array>

#include "host/loops.h"
#include "host/operators.h"
#include "host/view_source.h"

namespace texel::host {
namespace {

using Arguments = std::array<const Word*, 3>;
using Loop = void (*)(const Arguments& arguments, Word* out, int count);

template <typename Element, int Arity, auto Function>
void loop(const Arguments& arguments, Word* out, int count) {
  const auto [a, b, c] = arguments;
  const auto load = [](Word word) { return std::bit_cast<Element>(word); };
  const auto store = [](auto value) {
    if constexpr (std::is_same_v<decltype(value), float>) {
      return toWord(value);
    } else {
      return Word{value};
    }
  };
  // The output is an input or overlaps none, so lanes are independent.
#pragma clang loop vectorize(assume_safety) interleave(disable)
  for (int i = 0; i < count; ++i) {
    if constexpr (Arity == 1) out[i] = store(Function(load(a[i])));
    if constexpr (Arity == 2) out[i] = store(Function(load(a[i]), load(b[i])));
    if constexpr (Arity == 3) out[i] = store(Function(load(a[i]), load(b[i]), load(c[i])));
  }
}

struct Loops {
  Loop onFloats = nullptr;
  Loop onIntegers = nullptr;
};

template <int Arity, Domain Operands, auto Function>
constexpr Loops loopsOf() {
  Loops loops;
  if constexpr (Operands != Domain::Integers) loops.onFloats = loop<float, Arity, Function>;
  if constexpr (Operands != Domain::Floats) loops.onIntegers = loop<int, Arity, Function>;
  return loops;
}

constexpr Loops loopTable[] = {
#define TEXEL_ROW(name, arity, domain, ...) \
  loopsOf<arity, Domain::domain, [](auto... x) { return op::name(x...); }>(),
    TEXEL_OPERATORS(TEXEL_ROW)
#undef TEXEL_ROW
};

constexpr int chunkSize = 1024;

/// Gives an input in consecutive chunks, without ever storing the whole of a broadcast.
class Chunks {
 public:
  void start(const Input& input, int size) {
    input_ = &input;
    period_ = periodOf(input);
    if (period_ == 0) return;
    const std::span<Word> pattern = std::span(scratch_).first(std::min(size, chunkSize + period_));
    if (input.view) {
      ViewSource(*input.view, input.words).read(0, pattern);
    } else {
      std::ranges::fill(pattern, input.words[0]);
    }
  }

  const Word* at(int first, int count) {
    if (period_ > 0) return scratch_.data() + first % period_;
    if (!input_->view) return input_->words.data() + first;
    ViewSource(*input_->view, input_->words).read(first, std::span(scratch_).first(count));
    return scratch_.data();
  }

 private:
  static constexpr int longestPeriod = 2048;

  /// A scalar or a bias repeats, so it is laid out once. 0 for any other input.
  static int periodOf(const Input& input) {
    if (!input.view) return input.words.size() == 1 ? 1 : 0;
    const Axis& outer = input.view->axes[0];
    const int period = input.view->size() / outer.extent;
    return outer.stride == 0 && !outer.isPadded() && period <= longestPeriod ? period : 0;
  }

  const Input* input_ = nullptr;
  int period_ = 0;
  std::array<Word, chunkSize + longestPeriod> scratch_{};
};

}  // namespace

void run(const Elementwise& primitive, const Operands& operands) {
  static std::array<Chunks, 3> chunks;  // Too large for the WebAssembly stack.
  const Loops& loops = loopTable[static_cast<int>(primitive.op)];
  const Loop loop = operands.inputs[0].dtype == DType::Float32 ? loops.onFloats : loops.onIntegers;
  const int size = static_cast<int>(operands.words.size());
  const std::size_t arity = operands.inputs.size();
  for (std::size_t i = 0; i < arity; ++i) chunks[i].start(operands.inputs[i], size);
  for (int first = 0; first < size; first += chunkSize) {
    const int count = std::min(chunkSize, size - first);
    Arguments arguments{};
    for (std::size_t i = 0; i < arity; ++i) arguments[i] = chunks[i].at(first, count);
    loop(arguments, operands.words.data() + first, count);
  }
}

}  // namespace texel::host
