// Elements in JavaScript's typed arrays, which convert to and from words by themselves.
#pragma once

#include <emscripten/val.h>

#include <string>
#include <string_view>

#include "core/buffer.h"
#include "host/widen.h"

namespace texel::bindings {

/// A typed array over the heap. It is valid only until the heap next grows.
inline emscripten::val heapView(std::span<const Word> words, bool asFloats) {
  using emscripten::typed_memory_view, emscripten::val;
  if (!asFloats) return val(typed_memory_view(words.size(), words.data()));
  return val(typed_memory_view(words.size(), reinterpret_cast<const float*>(words.data())));
}

inline emscripten::val heapView(std::string_view bytes) {
  return emscripten::val(emscripten::typed_memory_view(
      bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data())));
}

/// Copies a Uint8Array. Embind's own conversion writes to its allocation without checking it.
inline std::string bytesOf(const emscripten::val& array) {
  std::string bytes(array["length"].as<std::size_t>(), '\0');
  heapView(bytes).call<void>("set", array);
  return bytes;
}

/// Copies a JavaScript string as UTF-8, with the same care. jsdom has no TextEncoder to do that.
inline std::string textOf(const emscripten::val& string) {
  using emscripten::val;
  std::string text(val::module_property("lengthBytesUTF8")(string).as<std::size_t>(), '\0');
  const auto address = reinterpret_cast<std::uintptr_t>(text.data());
  val::module_property("stringToUTF8")(string, address, text.size() + 1);
  return text;
}

/// A JavaScript string. Unlike a std::string, a C string crosses with no unchecked allocation.
inline emscripten::val stringOf(const std::string& text) {
  return emscripten::val::u8string(text.c_str());
}

class ArraySource : public Source {
 public:
  /// `dtype` is that of a real tensor.
  ArraySource(emscripten::val array, DType dtype) : array_(std::move(array)), dtype_(dtype) {}

  void read(int first, std::span<Word> out) const override {
    const auto piece =
        array_.call<emscripten::val>("subarray", first, first + static_cast<int>(out.size()));
    if (dtype_ != DType::Float32 && out.size() >= fewestWidened && hasUnsignedBytes()) {
      const std::string_view bytes(reinterpret_cast<const char*>(out.data()), out.size_bytes());
      heapView(bytes.substr(3 * out.size())).call<void>("set", piece);
      host::widenBytes(out);
    } else {
      heapView(out, dtype_ == DType::Float32).call<void>("set", piece);
    }
    if (dtype_ != DType::Bool) return;
    // tfjs takes any bytes for a bool tensor, such as a mask of 0 and 255.
    for (Word& word : out) word = static_cast<Word>(word != 0);
  }

 protected:
  emscripten::val array_;

 private:
  /// Engines convert one element at a time, which for a picture takes longer than asking does.
  static constexpr std::size_t fewestWidened = 1024;

  [[nodiscard]] bool hasUnsignedBytes() const {
    return array_.instanceof(emscripten::val::global("Uint8ClampedArray")) ||
           array_.instanceof(emscripten::val::global("Uint8Array"));
  }

  DType dtype_;
};

/// A copy of an array; see js/module/copies.ts.
class ArrayCopy final : public ArraySource {
 public:
  ArrayCopy(const emscripten::val& array, DType dtype)
      : ArraySource(emscripten::val::module_property("copyArray")(array), dtype) {}
  ArrayCopy(const ArrayCopy&) = delete;
  ArrayCopy& operator=(const ArrayCopy&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): it allocates nothing in this module.
  ~ArrayCopy() override { emscripten::val::module_property("recycleArray")(array_); }
};

inline Sink arraySink(const emscripten::val& array, bool hasFloats) {
  return [&array, hasFloats](int first, std::span<const Word> words) {
    array.call<void>("set", heapView(words, hasFloats), first);
  };
}

}  // namespace texel::bindings
