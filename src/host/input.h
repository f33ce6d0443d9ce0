#pragma once

#include <memory>
#include <span>

#include "core/buffer.h"
#include "core/view.h"

namespace texel {
struct Node;
}

namespace texel::host {

/// Some elements, or a view of them, while a loop runs. Those that are not in the heap,
/// or not in order, are copied only when they are asked for.
class Input {
 public:
  /// Both `source` and `view`, if there is one, must outlive it. See `cache` for the `keeper`.
  Input(DType dtype, int size, const Source& source, const View* view, Node* keeper);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] int size() const { return size_; }

  [[nodiscard]] std::span<const Word> words() const {
    if (!words_) gather();
    return {words_, static_cast<std::size_t>(size_)};
  }

  /// Some of the words, without a copy of the rest. They are valid until the next call.
  [[nodiscard]] const Word* piece(int first, int count) const {
    return words_ ? words_ + first : readPiece(first, count);
  }

  /// Copies the words from `first` on.
  void read(int first, std::span<Word> out) const;

  /// Makes `piece` quick for a loop that will call it this often.
  void expectPieces(int count) const;

  /// A place for what a loop makes of the words and will want again; null if no node keeps that.
  [[nodiscard]] std::shared_ptr<void>* cache() const;

 private:
  void gather() const;
  [[nodiscard]] const Word* readPiece(int first, int count) const;
  /// Sets `view_` and `viewed_`, and `words_` too if the view is one stretch of its source.
  void openView(const View& view, const Source& source);

  const Source* source_;  ///< Null for a view.
  Node* keeper_;
  DType dtype_;
  int size_;
  mutable const Word* words_ = nullptr;
  mutable Buffer copy_;
  View view_;
  std::span<const Word> viewed_;
  Buffer viewedCopy_;
};

}  // namespace texel::host
