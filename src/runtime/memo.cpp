#include "runtime/memo.h"

#include <utility>

namespace texel::plan {

std::shared_ptr<const void> Memo::findAny(const Key& key) {
  if (const auto found = recent_.find(key.bytes); found != recent_.end()) {
    return found->second.value;
  }
  const auto found = older_.find(key.bytes);
  if (found == older_.end()) return nullptr;
  const Entry entry = found->second;
  set(key, entry.value, entry.bytes);
  return entry.value;
}

void Memo::set(const Key& key, std::shared_ptr<const void> value, std::size_t bytes) {
  if (recentBytes_ > capacity_) {
    older_ = std::exchange(recent_, {});
    recentBytes_ = 0;
  }
  Entry& entry = recent_[key.bytes];
  if (!entry.value) recentBytes_ += key.bytes.size() + bytes;
  entry = {std::move(value), bytes};
}

}  // namespace texel::plan
