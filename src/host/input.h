#pragma once

#include <memory>
#include <span>

#include "core/buffer.h"
#include "core/view.h"
#include "host/work.h"

namespace texel {
struct Node;
}

namespace texel::host {

/// Some elements, or a view of them, for tasks to read. It owns nothing. Those that are not in the
/// heap, or not in order, are copied only when they are asked for, by a task of their own.
class Input {
 public:
  /// See `cache` for the `keeper`.
  Input(DType dtype, int size, const Source& source, const View* view, Node* keeper, Work& work);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] int size() const { return size_; }

  /// All the words in order. They are there for the tasks that are added from now on.
  const Word* gather(Work& work);
  /// Makes `piece` quick for a loop that will call it this often.
  void expectPieces(int count, Work& work);

  /// Whether any thread may read it.
  [[nodiscard]] bool isOnHeap() const { return words_ || view_; }
  /// Whether `piece` needs no spare room.
  [[nodiscard]] bool isInOrder() const { return words_ != nullptr; }

  /// Some of the words: where they lie, or else as a copy in `spare`.
  [[nodiscard]] const Word* piece(int first, int count, Word* spare) const {
    if (words_) return words_ + first;
    read(first, {spare, static_cast<std::size_t>(count)});
    return spare;
  }

  /// Copies the words from `first` on.
  void read(int first, std::span<Word> out) const;

  /// A task that copies all the words.
  [[nodiscard]] Task copyTo(std::span<Word> out) const;

  /// A place for what a loop makes of the words and will want again; null if no node keeps that.
  [[nodiscard]] std::shared_ptr<void>* cache() const;

 private:
  const Source* source_;
  Node* keeper_;
  DType dtype_;
  int size_;
  const Word* words_ = nullptr;
  const View* view_;
  const Word* viewed_ = nullptr;  ///< The source's words from `firstViewed_` on.
  int firstViewed_ = 0;
};

}  // namespace texel::host
