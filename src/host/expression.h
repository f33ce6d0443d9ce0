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

  /// Adds the tasks that must come before `run`.
  Expression(const plan::Problem& problem, const Group& group, const InputOf& inputOf, Work& work);
  Expression(const Expression&) = delete;
  Expression& operator=(const Expression&) = delete;

  /// Whether operations that make a `Chain` run as one. That changes no bit.
  static inline bool joinsChains = true;

  /// For each element.
  [[nodiscard]] double nanoseconds() const { return nanoseconds_; }
  [[nodiscard]] int scratchWords() const { return scratchWords_; }

  /// Computes some elements of `out`. The anchor's result must be there, and is replaced.
  void run(Range range, Word* out, Word* scratch) const;

 private:
  static constexpr int inOutput = -1;

  /// The anchor's result, an input, or the result of an operation.
  struct Value {
    int operation = plan::none;
    std::optional<Input> input = {};
    ElementLoop loop = nullptr;
    std::array<int, std::tuple_size_v<Arguments>> arguments = {};
    Chain chain = {};  ///< What the loop does, if later operations may join it.
    /// A scalar, a bias and what is made of them repeat after this many elements, so they are laid
    /// out once. 0 for any other value.
    int period = 0;
    int lastUser = 0;
    std::span<Word> pattern = {};  ///< One chunk, and one period more.
    const Word* words = nullptr;   ///< All of them, for an input that lies in order.
    int place = inOutput;          ///< Of any other value's chunk, in the scratch.
  };

  int valueOf(int index, const InputOf& inputOf, Work& work);
  void addOperation(int index, bool isLast, const InputOf& inputOf, Work& work);
  void joinChain(Value& value);
  void assignPlaces(Work& work);
  void layOut(const Value& value) const;
  void apply(const Value& value, Range range, Word* to, const Word* out, const Word* scratch) const;

  const plan::Problem& problem_;
  int size_;
  int scratchWords_ = 0;
  double nanoseconds_ = 0;
  std::vector<Value> values_;
};

}  // namespace texel::host
