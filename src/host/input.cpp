#include "host/input.h"

#include <algorithm>

#include "graph/node.h"
#include "host/view_source.h"

namespace texel::host {
namespace {

/// A call into JavaScript takes about as long as copying this many words.
constexpr int wordsPerCall = 2048;

}  // namespace

Input::Input(DType dtype, int size, const Source& source, const View* view, Node* keeper)
    : source_(view ? nullptr : &source), keeper_(keeper), dtype_(dtype), size_(size) {
  if (view) {
    openView(*view, source);
  } else if (source.onHeap()) {
    words_ = source.onHeap()->as().data();
  }
}

void Input::openView(const View& view, const Source& source) {
  view_ = view;
  if (source.onHeap()) {
    viewed_ = source.onHeap()->as();
  } else {
    // A batch may be a small slice of a whole data set.
    const auto [low, high] = reachOf(view);
    viewedCopy_ = Buffer(high - low);
    source.read(low, viewedCopy_.as());
    viewed_ = viewedCopy_.as();
    view_.offset -= low;
  }
  const Axis& axis = view.axes[0];
  if (view.axes.size() == 1 && axis.stride == 1 && !axis.isPadded()) {
    words_ = &viewed_[view_.offset];
  }
}

void Input::gather() const { words_ = readPiece(0, size_); }

void Input::read(int first, std::span<Word> out) const {
  if (source_) {
    source_->read(first, out);
  } else {
    ViewSource(view_, viewed_).read(first, out);
  }
}

const Word* Input::readPiece(int first, int count) const {
  if (std::ssize(copy_.as()) < count) copy_ = Buffer(count);
  read(first, copy_.as().first(count));
  return copy_.as().data();
}

void Input::expectPieces(int count) const {
  if (!words_ && count >= size_ / wordsPerCall) gather();
}

std::shared_ptr<void>* Input::cache() const {
  return keeper_ ? &keeper_->derivatives().packed : nullptr;
}

}  // namespace texel::host
