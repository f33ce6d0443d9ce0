#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "core/key.h"

namespace texel::plan {

/// Values by their keys. Those that have not been used for long are dropped.
template <typename Value>
class Memo {
 public:
  /// It holds between one and two times `capacity` bytes.
  explicit Memo(std::size_t capacity) : capacity_(capacity) {}

  std::shared_ptr<const Value> find(const Key& key) {
    if (const auto found = recent_.find(key.bytes); found != recent_.end()) {
      return found->second.first;
    }
    const auto found = older_.find(key.bytes);
    if (found == older_.end()) return nullptr;
    auto [value, bytes] = found->second;
    set(key, value, bytes);
    return value;
  }

  /// Replaces any value that the key has.
  void set(const Key& key, std::shared_ptr<const Value> value, std::size_t bytes) {
    if (recentBytes_ > capacity_) {
      older_ = std::exchange(recent_, {});
      recentBytes_ = 0;
    }
    const bool isNew =
        recent_.insert_or_assign(key.bytes, std::pair(std::move(value), bytes)).second;
    if (isNew) recentBytes_ += key.bytes.size() + bytes;
  }

 private:
  using Entries =
      std::unordered_map<std::string, std::pair<std::shared_ptr<const Value>, std::size_t>>;

  std::size_t capacity_;
  /// When `recent_` is full it replaces `older_`, which drops what was not used since.
  Entries recent_;
  Entries older_;
  std::size_t recentBytes_ = 0;
};

}  // namespace texel::plan
