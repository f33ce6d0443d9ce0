#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "core/key.h"

namespace texel::plan {

/// Values of one type by their keys. Those that have not been used for long are dropped.
class Memo {
 public:
  /// It holds between one and two times `capacity` bytes.
  explicit Memo(std::size_t capacity) : capacity_(capacity) {}

  template <typename Value>
  std::shared_ptr<const Value> find(const Key& key) {
    return std::static_pointer_cast<const Value>(findAny(key));
  }
  /// Replaces any value that the key has.
  void set(const Key& key, std::shared_ptr<const void> value, std::size_t bytes);
  void clear() { *this = Memo(capacity_); }

 private:
  struct Entry {
    std::shared_ptr<const void> value;
    std::size_t bytes = 0;
  };

  std::shared_ptr<const void> findAny(const Key& key);

  std::size_t capacity_;
  /// When `recent_` is full it replaces `older_`, which drops what was not used since.
  std::unordered_map<std::string, Entry> recent_;
  std::unordered_map<std::string, Entry> older_;
  std::size_t recentBytes_ = 0;
};

}  // namespace texel::plan
