#pragma once

#include <array>
#include <optional>
#include <vector>

#include "host/fusion.h"
#include "host/input.h"
#include "host/loops.h"

namespace texel::host {

/// The elementwise work of a group. It takes a chunk of elements through all the operations before
/// the next, so that no value in between leaves the cache.
class Expression {
 public:
  Expression(const Group& group, Heap heap);

  /// Computes the whole chunks that are left before `end`; at the output's end, all that is left.
  /// The anchor's result must be in `out`, and is replaced.
  void runUpTo(int end, std::span<Word> out);

 private:
  /// The anchor's result, an input, or the result of an operation.
  struct Value {
    const Node* node = nullptr;
    std::optional<Input> input;
    ElementLoop loop = nullptr;
    std::array<int, 3> arguments = {};
    /// A scalar, a bias and what is made of them repeat after this many elements, so they are laid
    /// out once. 0 for any other value.
    int period = 0;
    int lastUser = 0;
    int overwrites = -1;  ///< An argument that nothing needs afterwards.
    Buffer words;         ///< One chunk, and one period more.
    const Word* chunk = nullptr;
  };

  int valueOf(Node& node);
  void addOperation(Node& node, bool isLast);
  void layOut(Value& value);
  void assignChunks();
  void apply(const Value& value, int first, int count, Word* out);

  Heap heap_;
  int size_;
  int done_ = 0;
  std::vector<Value> values_;
};

}  // namespace texel::host
