#include "host/expression.h"

#include <algorithm>

namespace texel::host {
namespace {

/// 4 KiB: the few chunks that are alive at a time fit any level 1 cache.
constexpr int chunkSize = 1024;
constexpr int longestPeriod = 2048;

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

Expression::Expression(const plan::Problem& problem, const Group& group, const InputOf& inputOf)
    : problem_(problem), size_(problem[group.root].size) {
  values_.reserve(group.operations.size() + group.loads.size() + 1);
  if (group.anchor != plan::none) values_.emplace_back().operation = group.anchor;
  for (const int index : group.operations) addOperation(index, index == group.root, inputOf);
  assignChunks();
}

int Expression::valueOf(int index, const InputOf& inputOf) {
  const auto found = std::ranges::find(values_, index, &Value::operation);
  if (found != values_.end()) return static_cast<int>(found - values_.begin());
  const plan::Operation& node = problem_[index];
  Value& value = values_.emplace_back();
  value.operation = index;
  value.input = inputOf(index);
  if (node.isInput()) value.input->expectPieces(node.size);
  value.period = size_ > 1 ? periodOf(node) : 0;
  if (value.period > 0) layOut(value);
  return static_cast<int>(values_.size()) - 1;
}

void Expression::addOperation(int index, bool isLast, const InputOf& inputOf) {
  const std::span<const int> inputs = problem_.inputs(index);
  std::array<int, 3> arguments{};
  int period = isLast ? 0 : 1;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = i < inputs.size() ? valueOf(inputs[i], inputOf) : arguments[0];
    period = commonPeriod(period, values_[arguments[i]].period);
  }
  for (const int argument : arguments) {
    values_[argument].lastUser = static_cast<int>(values_.size());
  }
  Value& value = values_.emplace_back();
  value.operation = index;
  value.loop = loopOf(problem_[index].as<Elementwise>()->op, problem_[inputs[0]].dtype);
  value.arguments = arguments;
  value.period = period;
  if (period > 0) layOut(value);
}

void Expression::layOut(Value& value) {
  const int length = std::min(size_, chunkSize + value.period - 1);
  value.words = Buffer(length);
  Word* words = value.words.as().data();
  if (value.input) {
    value.input->read(0, value.words.as().first(value.period));
  } else {
    for (int first = 0; first < value.period; first += chunkSize) {
      apply(value, first, std::min(chunkSize, value.period - first), words + first);
    }
  }
  for (int filled = value.period; filled < length; filled *= 2) {
    std::copy_n(words, std::min(filled, length - filled), words + filled);
  }
}

void Expression::assignChunks() {
  for (int index = 0; index < std::ssize(values_) - 1; ++index) {
    Value& value = values_[index];
    if (!value.loop || value.period > 0) continue;
    for (const int argument : value.arguments) {
      const Value& other = values_[argument];
      if (!other.input && other.period == 0 && other.lastUser == index) value.overwrites = argument;
    }
    if (value.overwrites < 0) value.words = Buffer(std::min(size_, chunkSize));
  }
}

void Expression::apply(const Value& value, int first, int count, Word* out) {
  const auto chunkOf = [&](int argument) {
    const Value& other = values_[value.arguments[argument]];
    return other.period > 0 ? other.words.as().data() + first % other.period : other.chunk;
  };
  value.loop(chunkOf(0), chunkOf(1), chunkOf(2), out, count);
}

void Expression::runUpTo(int end, std::span<Word> out) {
  for (; done_ < (end == size_ ? end : end - chunkSize + 1); done_ += chunkSize) {
    const int count = std::min(chunkSize, size_ - done_);
    for (Value& value : values_) {
      if (value.period > 0) continue;
      if (value.input) {
        value.chunk = value.input->piece(done_, count);
        continue;
      }
      value.chunk = value.overwrites >= 0 ? values_[value.overwrites].chunk
                    : value.words         ? value.words.as().data()
                                          : &out[done_];
      if (value.loop) apply(value, done_, count, const_cast<Word*>(value.chunk));
    }
  }
}

}  // namespace texel::host
