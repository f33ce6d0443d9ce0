#pragma once

#include <array>
#include <optional>
#include <vector>

#include "host/input.h"
#include "host/loops.h"
#include "ir/problem.h"

namespace texel::host {

/// The operations that are computed with one root: elementwise ones, over loads and over the result
/// of at most one other primitive.
struct Group {
  int root;
  int anchor = plan::none;
  std::vector<int> operations = {};  ///< Inputs before their users.
  std::vector<int> loads = {};       ///< The anchor's too.
};

/// The elementwise work of a group. It takes a chunk of elements through all the operations before
/// the next, so that no value in between leaves the cache.
class Expression {
 public:
  using InputOf = std::function<Input(int load)>;

  Expression(const plan::Problem& problem, const Group& group, const InputOf& inputOf);

  /// Computes the whole chunks that are left before `end`; at the output's end, all that is left.
  /// The anchor's result must be in `out`, and is replaced.
  void runUpTo(int end, std::span<Word> out);

 private:
  /// The anchor's result, an input, or the result of an operation.
  struct Value {
    int operation = plan::none;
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

  int valueOf(int index, const InputOf& inputOf);
  void addOperation(int index, bool isLast, const InputOf& inputOf);
  void layOut(Value& value);
  void assignChunks();
  void apply(const Value& value, int first, int count, Word* out);

  const plan::Problem& problem_;
  int size_;
  int done_ = 0;
  std::vector<Value> values_;
};

}  // namespace texel::host
