#pragma once

#include <span>
#include <vector>

#include "host/input.h"
#include "host/work.h"

namespace texel::host {

class Expression;

/// About as many words as a piece should write, if elementwise work is to find them in the cache.
inline constexpr int blockSize = 4096;

/// What a host loop reads and writes, and the work to which it adds its tasks. The output starts
/// out unset.
class Operands {
 public:
  /// The `epilogue`, if there is one, is the elementwise work that follows the loop.
  Operands(Work& work, std::span<Word> words, DType dtype, const Expression* epilogue)
      : work(work), words(words), dtype(dtype), epilogue_(epilogue) {}

  /// The elements are there once tasks run, and not before.
  template <typename Element = Word>
  [[nodiscard]] const Element* input(int index) {
    return reinterpret_cast<const Element*>(inputs[index].gather(work));
  }

  template <typename Element = Word>
  [[nodiscard]] Element* output() const {
    return reinterpret_cast<Element*>(words.data());
  }

  [[nodiscard]] int size() const { return static_cast<int>(words.size()); }

  /// Adds a loop's last task, if its units are equal parts of the output, in order. The epilogue
  /// then runs on each piece, while that is in the cache.
  void write(Task task);
  /// Adds a task that sets the output to zero.
  void clear();
  /// Adds the epilogue as a task of its own, unless `write` has seen to it.
  void finish();

  Work& work;
  std::vector<Input> inputs;
  std::span<Word> words;
  DType dtype;

 private:
  const Expression* epilogue_;
};

/// Calls `function` with a zero of the C++ type that holds elements of `dtype`.
void withElementType(DType dtype, const auto& function) {
  dtype == DType::Float32 ? function(float{}) : function(std::int32_t{});
}

/// A loop along the middle axis of [lines, length, ...], whose scratch lasts through each line.
struct Sweep {
  int lines;
  int length;
  double nanoseconds;  ///< For each step.
  int scratchWords;
  std::function<void(int line, Range steps, Word* scratch)> run;
};

/// Short lines are never cut, so they can be shared among threads. Long ones make a serial task.
Task taskOf(Sweep sweep);

}  // namespace texel::host
