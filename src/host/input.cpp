#include "host/input.h"

#include <algorithm>

#include "graph/node.h"
#include "host/view_source.h"

namespace texel::host {
namespace {

/// A call into JavaScript takes about as long as copying this many words.
constexpr int wordsPerCall = 2048;

/// The first word of its source that a view reads, and the one after the last.
std::pair<int, int> reachOf(const View& view) {
  int low = view.offset;
  int high = view.offset;
  for (const Axis& axis : view.axes) {
    low += axis.stride * (axis.stride < 0 ? axis.high - 1 : axis.low);
    high += axis.stride * (axis.stride < 0 ? axis.low : axis.high - 1);
  }
  return {low, high + 1};
}

}  // namespace

Input::Input(Node& node, Heap heap)
    : node_(&node), heap_(heap), dtype_(node.dtype), size_(node.size) {
  if (node.host) {
    words_ = node.host.as().data();
  } else if (const View* view = node.as<View>()) {
    openView(*view);
  }
}

void Input::openView(const View& view) {
  Node& source = *node_->inputs[0];
  view_ = view;
  if (source.host || heap_ == Heap::Keeps) {
    viewed_ = source.hostElements().as();
  } else {
    // A batch may be a small slice of a whole data set.
    const auto [low, high] = reachOf(view);
    viewedCopy_ = Buffer(high - low);
    source.external->read(low, viewedCopy_.as());
    viewed_ = viewedCopy_.as();
    view_.offset -= low;
  }
  const Axis& axis = view.axes[0];
  if (view.axes.size() == 1 && axis.stride == 1 && !axis.isPadded()) {
    words_ = &viewed_[view_.offset];
  }
}

void Input::gather() const {
  const bool isKept = heap_ == Heap::Keeps && node_->isLeaf();
  words_ = isKept ? node_->hostElements().as().data() : readPiece(0, size_);
}

void Input::read(int first, std::span<Word> out) const {
  if (node_->isLeaf()) {
    (node_->host ? node_->host : *node_->external).read(first, out);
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
  if (!words_ && (count >= size_ / wordsPerCall || (heap_ == Heap::Keeps && node_->isLeaf()))) {
    gather();
  }
}

std::shared_ptr<void>* Input::cache() const {
  return heap_ == Heap::Keeps && node_->references > 1 ? &node_->hostCache : nullptr;
}

}  // namespace texel::host
