#pragma once

#include <span>
#include <string>

#include "core/view.h"

namespace texel {

/// The bytes of all that some result depends on.
struct Key {
  /// The values must have no padding.
  template <typename Value>
  void addBytes(std::span<const Value> values) {
    static_assert(std::is_trivially_copyable_v<Value> && sizeof(Value) % sizeof(Word) == 0);
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
  template <typename Value>
  void addBytesOf(const Value& value) {
    addBytes<Value>({&value, 1});
  }
  void add(std::initializer_list<int> words) { addBytes<int>(words); }
  void add(std::string_view text) { bytes.append(text).push_back('\0'); }
  void add(const View& view) {
    add({static_cast<int>(view.axes.size()), view.offset, view.fill});
    addBytes<Axis>(view.axes);
  }

  std::string bytes;
};

}  // namespace texel
