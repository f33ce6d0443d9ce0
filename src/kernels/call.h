#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "graph/tensor.h"
#include "ir/options.h"
#include "kernels/replacement.h"
#include "kernels/strings.h"

namespace texel::kernels {

/// The name of an input or an attribute. Only its FNV-1a hash crosses from JavaScript.
struct Key {
  consteval Key(const char* name) : name(name), hash(hashOf(name)) {}

  static constexpr std::uint32_t hashOf(std::string_view name) {
    std::uint32_t hash = 2166136261U;
    for (const char c : name) hash = (hash ^ static_cast<std::uint8_t>(c)) * 16777619U;
    return hash;
  }

  const char* name;
  std::uint32_t hash;
};

/// What a kernel may ask of the engine that runs it.
class Runtime {
 public:
  virtual ~Runtime() = default;
  [[nodiscard]] virtual const Tensor& tensorOf(int handle) const = 0;
  /// Computes a real tensor, and waits until its elements are on the host.
  virtual const Buffer& toHost(const Tensor& tensor) = 0;
  [[nodiscard]] virtual bool hasDevice() const = 0;
  /// Whether values that depend on a placeholder may go without a check that needs them.
  [[nodiscard]] virtual bool excusesPlaceholders() const = 0;
  /// Whether a kernel may use an optimization, which then counts as used.
  virtual bool uses(plan::Optimization optimization) = 0;
  virtual Strings& strings() = 0;
  /// Null where there is no JavaScript.
  [[nodiscard]] virtual Replacer replacer() const = 0;
};

/// A kernel's inputs and attributes. Every getter checks that its value exists and has the right
/// type, and names it if not.
///
/// The message is a run of entries `[key hash, kind, count, ...count values]`. Numbers stand for
/// themselves, with nested lists flattened; text is UTF-8 bytes; a tensor is its handle, its dtype
/// and its shape. Each tensor of a list is an entry with the list's key.
class Call {
 public:
  enum class Kind : std::uint8_t { Number, List, Text, Tensor };

  Call(std::span<const double> message, Runtime& runtime);

  [[nodiscard]] Tensor input(Key key) const;
  /// An input that must have this rank.
  [[nodiscard]] Tensor input(Key key, int rank) const;
  [[nodiscard]] std::optional<Tensor> optionalInput(Key key) const;
  /// The tensors of a list.
  [[nodiscard]] std::vector<Tensor> inputs(Key key) const;
  /// Every tensor, in order: the inputs of Concat, Pack and the like.
  [[nodiscard]] const std::vector<Tensor>& inputs() const { return tensors_; }
  /// The handles of `inputs()`.
  [[nodiscard]] const std::vector<int>& handles() const { return handles_; }

  [[nodiscard]] bool has(Key key) const;
  [[nodiscard]] bool isText(Key key) const;
  /// Tells a list of one number from the number.
  [[nodiscard]] bool isList(Key key) const;
  [[nodiscard]] double number(Key key) const;
  [[nodiscard]] double number(Key key, double fallback) const;
  [[nodiscard]] std::span<const double> numbers(Key key) const;
  [[nodiscard]] int integer(Key key) const;
  [[nodiscard]] int integer(Key key, int fallback) const;
  /// A single number counts as a list of one.
  [[nodiscard]] std::vector<int> integers(Key key) const;
  /// Exactly `count` integers; a single number is repeated.
  [[nodiscard]] std::vector<int> integers(Key key, int count) const;
  /// False if missing.
  [[nodiscard]] bool flag(Key key) const;
  /// A list of strings arrives joined by commas.
  [[nodiscard]] std::string text(Key key) const;
  /// The place of a text attribute among its allowed values; 0 if it is missing.
  [[nodiscard]] int choice(Key key, std::initializer_list<std::string_view> values) const;
  /// float32 if missing.
  [[nodiscard]] DType dtype(Key key) const;

  /// A tensor's elements, valid while the tensor lives: floats for float32, and otherwise words.
  /// This stalls the GPU, so it is only for kernels that run on the host.
  template <typename Element = Word>
  [[nodiscard]] std::span<const Element> read(const Tensor& tensor) const {
    requireReadable(tensor, std::is_same_v<Element, float>);
    return runtime_->toHost(tensor).template as<Element>();
  }
  [[nodiscard]] bool hasDevice() const { return runtime_->hasDevice(); }
  [[nodiscard]] bool excusesPlaceholders() const { return runtime_->excusesPlaceholders(); }
  [[nodiscard]] bool uses(plan::Optimization which) const { return runtime_->uses(which); }
  [[nodiscard]] Strings& strings() const { return runtime_->strings(); }
  [[nodiscard]] std::string replace(std::string_view text, const Replacement& replacement) const;

 private:
  struct Entry {
    std::uint32_t hash;
    Kind kind;
    std::span<const double> values;
    int tensor;
  };

  void addTensor(std::span<const double> values);
  [[nodiscard]] const Entry* find(Key key, Kind kind) const;
  [[nodiscard]] const Entry& get(Key key, Kind kind) const;
  static void requireReadable(const Tensor& tensor, bool asFloats);

  Runtime* runtime_;
  std::vector<Entry> entries_;
  std::vector<Tensor> tensors_;
  std::vector<int> handles_;
};

}  // namespace texel::kernels
