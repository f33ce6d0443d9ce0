#pragma once

#include <functional>
#include <span>
#include <vector>

#include "host/input.h"

namespace texel::host {

/// About as many words as a loop should write before it calls `finishUpTo`: 16 KiB.
inline constexpr int blockSize = 4096;

/// What a host loop reads and writes. The output starts out unset.
struct Operands {
  std::vector<Input> inputs;
  std::span<Word> words;
  DType dtype;
  /// A loop may call this when it is done with the output before `end`. The elementwise work that
  /// follows the loop then finds that part still in the cache.
  std::function<void(int end)> finishUpTo;

  template <typename Element = Word>
  [[nodiscard]] std::span<const Element> input(int index) const {
    const std::span<const Word> source = inputs[index].words();
    return {reinterpret_cast<const Element*>(source.data()), source.size()};
  }

  template <typename Element = Word>
  [[nodiscard]] std::span<Element> output() const {
    return {reinterpret_cast<Element*>(words.data()), words.size()};
  }
};

/// Calls `function` with a zero of the C++ type that holds elements of `dtype`.
void withElementType(DType dtype, const auto& function) {
  dtype == DType::Float32 ? function(float{}) : function(std::int32_t{});
}

}  // namespace texel::host
