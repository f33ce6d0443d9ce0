#include "host/input.h"

#include <algorithm>

#include "graph/node.h"
#include "host/view_source.h"

namespace texel::host {
namespace {

/// A call into JavaScript takes about as long as copying this many words.
constexpr int wordsPerCall = 2048;
/// Nanoseconds for a word.
constexpr double perCopied = 0.2;
constexpr double perViewed = 1;

const Word* fetch(const Source& source, Range range, Work& work) {
  const std::span<Word> copy = work.allocate(range.size());
  work.add({.units = range.size(),
            .nanoseconds = perCopied,
            .isSerial = true,
            .run = [=, &source](Range words, Word* /*scratch*/) {
              source.read(range.first + words.first, copy.subspan(words.first, words.size()));
            }});
  return copy.data();
}

}  // namespace

Input::Input(DType dtype, int size, const Source& source, const View* view, Node* keeper,
             Work& work)
    : source_(&source), keeper_(keeper), dtype_(dtype), size_(size), view_(view) {
  if (source.onHeap()) viewed_ = source.onHeap()->as().data();
  if (!view) {
    words_ = viewed_;
    return;
  }
  if (!viewed_) {
    // A batch may be a small slice of a whole data set.
    const auto [low, high] = reachOf(*view);
    viewed_ = fetch(source, {low, high}, work);
    firstViewed_ = low;
  }
  const Axis& axis = view->axes[0];
  if (view->axes.size() == 1 && axis.stride == 1 && !axis.isPadded()) {
    words_ = viewed_ + (view->offset - firstViewed_);
  }
}

const Word* Input::gather(Work& work) {
  if (words_) return words_;
  const std::span<Word> copy = work.allocate(size_);
  work.add(copyTo(copy));
  return words_ = copy.data();
}

Task Input::copyTo(std::span<Word> out) const {
  return {.units = size_,
          .nanoseconds = view_ ? perViewed : perCopied,
          .isSerial = !isOnHeap(),
          .run = [*this, out](Range words, Word* /*scratch*/) {
            read(words.first, out.subspan(words.first, words.size()));
          }};
}

void Input::expectPieces(int count, Work& work) {
  if (count >= size_ / wordsPerCall) gather(work);
}

void Input::read(int first, std::span<Word> out) const {
  if (words_) {
    std::copy_n(words_ + first, out.size(), out.begin());
  } else if (view_) {
    ViewSource(*view_, viewed_, firstViewed_).read(first, out);
  } else {
    source_->read(first, out);
  }
}

std::shared_ptr<void>* Input::cache() const {
  return keeper_ ? &keeper_->derivatives().packed : nullptr;
}

}  // namespace texel::host
