#include "kernels/call.h"

#include <algorithm>

#include "graph/elementwise.h"
#include "graph/movement.h"

namespace texel::kernels {
namespace {

int toInteger(double value, const char* name) {
  const int integer = toInt32(value);
  require(integer == value, name, " must be a 32-bit integer, not ", value);
  return integer;
}

int toIndex(double value, std::size_t limit) {
  const int index = toInt32(value);
  require(index == value && index >= 0 && static_cast<std::size_t>(index) <= limit,
          "the call is malformed");
  return index;
}

}  // namespace

Call::Call(std::span<const double> message, Runtime& runtime) : runtime_(&runtime) {
  while (!message.empty()) {
    require(message.size() >= 3, "the call is malformed");
    const auto hash = static_cast<std::uint32_t>(toInt32(message[0]));
    const auto kind = static_cast<Kind>(toIndex(message[1], static_cast<int>(Kind::Tensor)));
    const auto values = message.subspan(3, toIndex(message[2], message.size() - 3));
    require(kind != Kind::Number || values.size() == 1, "the call is malformed");
    entries_.push_back({hash, kind, values, static_cast<int>(tensors_.size())});
    if (kind == Kind::Tensor) addTensor(values);
    message = message.subspan(3 + values.size());
  }
}

// Other backends share data between reshapes and casts, so the call's shape and dtype are the
// truth.
void Call::addTensor(std::span<const double> values) {
  require(values.size() >= 2, "the call is malformed");
  const int handle = toIndex(values[0], INT32_MAX);
  const auto dtype = static_cast<DType>(toIndex(values[1], static_cast<int>(DType::String)));
  Shape shape(values.size() - 2);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = toIndex(values[axis + 2], INT32_MAX);
  }
  Tensor tensor = reshape(runtime_->tensorOf(handle), std::move(shape));
  tensors_.push_back(tensor.dtype == dtype ? std::move(tensor) : cast(tensor, dtype));
  handles_.push_back(handle);
}

const Call::Entry* Call::find(Key key, Kind kind) const {
  const auto entry = std::ranges::find_if(
      entries_, [&](const Entry& other) { return other.hash == key.hash && other.kind == kind; });
  return entry == entries_.end() ? nullptr : &*entry;
}

const Call::Entry& Call::get(Key key, Kind kind) const {
  constexpr const char* kinds[] = {"numeric attribute", "numeric attribute", "string attribute",
                                   "input"};
  const Entry* entry = find(key, kind);
  if (!entry) fail("the ", kinds[static_cast<int>(kind)], " '", key.name, "' is missing");
  return *entry;
}

Tensor Call::input(Key key) const { return tensors_[get(key, Kind::Tensor).tensor]; }

Tensor Call::input(Key key, int rank) const {
  Tensor tensor = input(key);
  require(tensor.rank() == rank, key.name, " must have rank ", rank, ", not shape ", tensor.shape);
  return tensor;
}

std::optional<Tensor> Call::optionalInput(Key key) const {
  if (!find(key, Kind::Tensor)) return std::nullopt;
  return input(key);
}

std::vector<Tensor> Call::inputs(Key key) const {
  std::vector<Tensor> list;
  for (const Entry& entry : entries_) {
    if (entry.hash == key.hash && entry.kind == Kind::Tensor) {
      list.push_back(tensors_[entry.tensor]);
    }
  }
  return list;
}

bool Call::has(Key key) const { return find(key, Kind::Number) || isList(key) || isText(key); }

bool Call::isList(Key key) const { return find(key, Kind::List) != nullptr; }

bool Call::isText(Key key) const { return find(key, Kind::Text) != nullptr; }

std::span<const double> Call::numbers(Key key) const {
  return get(key, isList(key) ? Kind::List : Kind::Number).values;
}

double Call::number(Key key) const {
  const std::span<const double> values = numbers(key);
  require(values.size() == 1, key.name, " must be one number, not ", values.size());
  return values[0];
}

double Call::number(Key key, double fallback) const { return has(key) ? number(key) : fallback; }

int Call::integer(Key key) const { return toInteger(number(key), key.name); }

int Call::integer(Key key, int fallback) const { return has(key) ? integer(key) : fallback; }

std::vector<int> Call::integers(Key key) const {
  std::vector<int> list;
  for (const double value : numbers(key)) list.push_back(toInteger(value, key.name));
  return list;
}

std::vector<int> Call::integers(Key key, int count) const {
  std::vector<int> list = integers(key);
  if (list.size() == 1) list.resize(count, int{list[0]});
  require(std::ssize(list) == count, key.name, " must have ", count, " values, not ", list);
  return list;
}

bool Call::flag(Key key) const { return number(key, 0) != 0; }

std::string Call::text(Key key) const {
  std::string bytes;
  for (const double byte : get(key, Kind::Text).values) {
    bytes += static_cast<char>(toIndex(byte, 255));
  }
  return bytes;
}

int Call::choice(Key key, std::initializer_list<std::string_view> values) const {
  if (!has(key)) return 0;
  const std::string value = text(key);
  const auto* found = std::ranges::find(values, value);
  if (found != values.end()) return static_cast<int>(found - values.begin());
  std::string allowed;
  for (const std::string_view other : values) append(allowed, allowed.empty() ? "" : ", ", other);
  fail(key.name, " must be one of ", allowed, "; not '", value, "'");
}

DType Call::dtype(Key key) const {
  if (!has(key)) return DType::Float32;
  return static_cast<DType>(choice(key, {"bool", "int32", "float32", "complex64", "string"}));
}

std::string Call::replace(std::string_view text, const Replacement& replacement) const {
  const Replacer replacer = runtime_->replacer();
  require(replacer != nullptr, "regular expressions need JavaScript");
  return replacer(text, replacement);
}

void Call::requireReadable(const Tensor& tensor, bool asFloats) {
  require(!tensor.isComplex() && (tensor.dtype == DType::Float32) == asFloats,
          "the input of shape ", tensor.shape, " must ", asFloats ? "be float32, not " : "not be ",
          tensor.dtype);
}

}  // namespace texel::kernels
