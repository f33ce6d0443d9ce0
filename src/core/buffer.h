#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "core/dtype.h"

namespace texel {

class Buffer;

/// Elements in row-major order that can be read in pieces, wherever they are kept.
class Source {
 public:
  virtual ~Source() = default;
  virtual void read(int first, std::span<Word> out) const = 0;
  /// Null if the elements lie outside this module's memory, as a large JavaScript array does.
  [[nodiscard]] virtual const Buffer* onHeap() const { return nullptr; }
};

/// Whoever still has to read them shares them, so they never change.
using Elements = std::shared_ptr<const Source>;

/// Takes elements in pieces: `words` belong at index `first`.
using Sink = std::function<void(int first, std::span<const Word> words)>;

/// Elements in this module's memory. They start out unset, and aligned, so that no vector of four
/// lies in two cache lines.
class Buffer final : public Source {
 public:
  Buffer() = default;
  explicit Buffer(int size) : words_(new Word[size + slack]), size_(size) {}

  /// False for a default-constructed buffer; true even for one of no elements.
  explicit operator bool() const { return words_ != nullptr; }

  template <typename Element = Word>
  [[nodiscard]] std::span<Element> as() const {
    static_assert(sizeof(Element) == sizeof(Word));
    return {reinterpret_cast<Element*>(data()), static_cast<std::size_t>(size_)};
  }

  void read(int first, std::span<Word> out) const override {
    std::copy_n(data() + first, out.size(), out.begin());
  }
  [[nodiscard]] const Buffer* onHeap() const override { return this; }

 private:
  static constexpr std::size_t alignment = 16;
  static constexpr std::size_t slack = (alignment - alignof(std::max_align_t)) / sizeof(Word);

  [[nodiscard]] Word* data() const {
    const std::size_t bytes = -reinterpret_cast<std::uintptr_t>(words_.get()) % alignment;
    return words_.get() + bytes / sizeof(Word);
  }

  std::unique_ptr<Word[]> words_;
  int size_ = 0;
};

inline Elements share(Buffer buffer) { return std::make_shared<const Buffer>(std::move(buffer)); }

inline Buffer copyOf(const Source& source, int size) {
  Buffer buffer(size);
  source.read(0, buffer.as());
  return buffer;
}

/// Hands all elements to a sink. Those outside the heap pass through it in pieces.
inline void pour(const Source& source, int size, const Sink& sink) {
  if (source.onHeap()) return sink(0, source.onHeap()->as());
  constexpr int longest = 1 << 18;
  const Buffer piece(std::min(size, longest));
  for (int first = 0; first < size; first += longest) {
    const std::span<Word> words = piece.as().first(std::min(size - first, longest));
    source.read(first, words);
    sink(first, words);
  }
}

}  // namespace texel
