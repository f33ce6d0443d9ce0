#pragma once

#include "core/buffer.h"
#include "core/view.h"

namespace texel::host {

/// Reads words through a view. It owns neither.
class ViewSource final : public Source {
 public:
  /// `words` are those of the view's source from `first` on.
  ViewSource(const View& view, const Word* words, int first = 0)
      : view_(&view), words_(words), offset_(view.offset - first) {}

  void read(int first, std::span<Word> out) const override;

 private:
  const View* view_;
  const Word* words_;
  int offset_;
};

/// The first word of its source that a view reads, and the one after the last.
std::pair<int, int> reachOf(const View& view);

/// Reads a view of a large array in pieces, so that the array is never on the heap as a whole.
Buffer copyThrough(const View& view, const Source& source);

}  // namespace texel::host
