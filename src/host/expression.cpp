#include "host/expression.h"

#include <algorithm>

#include "host/estimate.h"

namespace texel::host {
namespace {

/// 4 KiB: the few chunks that are alive at a time fit any level 1 cache.
constexpr int chunkSize = 1024;
constexpr int longestPeriod = 2048;

using Step = Chain::Step;

int periodOf(const plan::Operation& node) {
  if (node.size == 1) return 1;
  const View* view = node.as<View>();
  if (!view || view->axes[0].stride != 0 || view->axes[0].isPadded()) return 0;
  const int period = node.size / view->axes[0].extent;
  return period <= longestPeriod ? period : 0;
}

/// 0 unless one divides the other.
int commonPeriod(int a, int b) {
  const auto [low, high] = std::minmax(a, b);
  return low > 0 && high % low == 0 ? high : 0;
}

}  // namespace

Expression::Expression(const plan::Problem& problem, const Group& group, const InputOf& inputOf,
                       Work& work)
    : problem_(problem), size_(problem[group.root].size) {
  values_.reserve(group.operations.size() + group.loads.size() + 1);
  if (group.anchor != plan::none) values_.emplace_back().operation = group.anchor;
  for (const int index : group.operations) addOperation(index, index == group.root, inputOf, work);
  assignPlaces(work);
  work.add({.isSerial = true, .run = [this](Range /*units*/, Word* /*scratch*/) {
              for (const Value& value : values_) {
                if (value.period > 0) layOut(value);
              }
            }});
}

int Expression::valueOf(int index, const InputOf& inputOf, Work& work) {
  const auto found = std::ranges::find(values_, index, &Value::operation);
  if (found != values_.end()) return static_cast<int>(found - values_.begin());
  Value& value = values_.emplace_back();
  value.operation = index;
  value.period = size_ > 1 ? periodOf(problem_[index]) : 0;
  Input& input = value.input.emplace(inputOf(index));
  if (input.isInOrder() || !input.isOnHeap()) value.words = input.gather(work);
  return static_cast<int>(values_.size()) - 1;
}

void Expression::addOperation(int index, bool isLast, const InputOf& inputOf, Work& work) {
  const std::span<const int> inputs = problem_.inputs(index);
  const Operator op = problem_[index].as<Elementwise>()->op;
  const DType dtype = problem_[inputs[0]].dtype;
  Value value{.operation = index, .loop = loopOf(op, dtype), .period = isLast ? 0 : 1};
  for (std::size_t i = 0; i < value.arguments.size(); ++i) {
    value.arguments[i] = i < inputs.size() ? valueOf(inputs[i], inputOf, work) : value.arguments[0];
    value.period = commonPeriod(value.period, values_[value.arguments[i]].period);
  }
  if (value.period == 0) {
    nanoseconds_ += nanosecondsOf(op);
    if (dtype == DType::Float32 && joinsChains) joinChain(value);
  }
  for (const int argument : value.arguments) {
    values_[argument].lastUser = static_cast<int>(values_.size());
  }
  values_.push_back(value);
}

/// Has an operation do the work of an argument that nothing else uses, or else start a chain.
void Expression::joinChain(Value& value) {
  const Operator op = problem_[value.operation].as<Elementwise>()->op;
  const auto own = value.arguments;
  const auto isOpen = [&](int argument) {
    const Value& other = values_[argument];
    return other.chain.first != Step::None && !other.chain.clips &&
           problem_[other.operation].uses == 1;
  };
  const auto takeOver = [&](int argument) {
    value.chain = values_[argument].chain;
    value.arguments = values_[argument].arguments;
    values_[argument].loop = nullptr;
  };
  if (op == Operator::Add || op == Operator::Multiply) {
    const Step step = op == Operator::Add ? Step::Add : Step::Multiply;
    const auto hasRoom = [&](int side) {
      return isOpen(own[side]) && values_[own[side]].chain.second == Step::None;
    };
    if (hasRoom(0) || hasRoom(1)) {
      const int side = hasRoom(0) ? 0 : 1;
      takeOver(own[side]);
      value.chain.second = step;
      value.arguments[2] = own[1 - side];
    } else {
      value.chain.first = step;
    }
  } else if (op == Operator::Clip && isOpen(own[0]) && values_[own[1]].period == 1 &&
             values_[own[2]].period == 1) {
    takeOver(own[0]);
    value.chain.clips = true;
    value.arguments[3] = own[1];
    value.arguments[4] = own[2];
  } else {
    return;
  }
  value.loop = loopOf(value.chain);
}

/// An operation overwrites an argument that nothing needs afterwards. The last writes the output.
void Expression::assignPlaces(Work& work) {
  for (int index = 0; index < std::ssize(values_) - 1; ++index) {
    Value& value = values_[index];
    if (value.period > 0) {
      value.pattern = work.allocate(std::min(size_, chunkSize + value.period - 1));
      continue;
    }
    if (value.words || (!value.input && !value.loop)) continue;
    const auto spent = std::ranges::find_if(value.arguments, [&](int argument) {
      const Value& other = values_[argument];
      return value.loop && !other.words && other.period == 0 && other.lastUser == index;
    });
    if (spent != value.arguments.end()) {
      value.place = values_[*spent].place;
    } else {
      value.place = scratchWords_;
      scratchWords_ += roundUp(std::min(size_, chunkSize), 4);
    }
  }
}

void Expression::layOut(const Value& value) const {
  Word* words = value.pattern.data();
  const int length = static_cast<int>(value.pattern.size());
  if (value.input) {
    value.input->read(0, value.pattern.first(value.period));
  } else {
    for (int first = 0; first < value.period; first += chunkSize) {
      const Range chunk{first, std::min(first + chunkSize, value.period)};
      apply(value, chunk, words + first, nullptr, nullptr);
    }
  }
  for (int filled = value.period; filled < length; filled *= 2) {
    std::copy_n(words, std::min(filled, length - filled), words + filled);
  }
}

void Expression::apply(const Value& value, Range range, Word* to, const Word* out,
                       const Word* scratch) const {
  const auto chunkOf = [&](int argument) -> const Word* {
    const Value& other = values_[value.arguments[argument]];
    if (other.period == 1) return other.pattern.data();
    if (other.period > 0) return &other.pattern[range.first % other.period];
    if (other.words) return other.words + range.first;
    return other.place == inOutput ? out + range.first : scratch + other.place;
  };
  value.loop({chunkOf(0), chunkOf(1), chunkOf(2), chunkOf(3), chunkOf(4)}, to, range.size());
}

void Expression::run(Range range, Word* out, Word* scratch) const {
  for (int first = range.first; first < range.end; first += chunkSize) {
    const Range chunk{first, std::min(first + chunkSize, range.end)};
    for (const Value& value : values_) {
      if (value.period > 0 || value.words) continue;
      Word* to = value.place == inOutput ? out + first : scratch + value.place;
      if (value.loop) apply(value, chunk, to, out, scratch);
      if (value.input) value.input->read(first, {to, static_cast<std::size_t>(chunk.size())});
    }
  }
}

}  // namespace texel::host
