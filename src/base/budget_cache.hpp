#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/brief_lock.hpp"
#include "base/lazy.hpp"

namespace headrace {

/// Keeps the values that were used most recently, while their `bytes()` fit a budget. Safe to share
/// between threads: a value that several want at once is built by one.
template <class Value>
class BudgetCache {
 public:
  explicit BudgetCache(std::int64_t budget) : budget_(budget) {}

  /// The value stays in the cache while the result is held. Then it is charged for all that it
  /// holds by then. The result must not outlive the cache.
  template <class Build>
  std::shared_ptr<const Value> get(const std::string& key, const Build& build) const {
    const auto entry = take(key);
    const std::shared_ptr<void> use(nullptr, [this, entry](void*) { give_back(entry); });
    return {use, &entry->value.get(build)};
  }

 private:
  struct Entry {
    std::string key;
    Lazy<Value> value;
    // Guarded by the lock.
    std::int64_t bytes = 0;
    int users = 0;
  };
  using Entries = std::list<Entry>;
  using Position = typename Entries::iterator;

  Position take(const std::string& key) const {
    const auto lock = brief_lock(this);
    auto found = by_key_.find(key);
    if (found == by_key_.end()) {
      idle_.emplace_front().key = key;
      found = by_key_.emplace(idle_.front().key, idle_.begin()).first;
    }
    if (found->second->users++ == 0) in_use_.splice(in_use_.end(), idle_, found->second);
    return found->second;
  }

  void give_back(Position entry) const {
    const auto bytes = static_cast<std::int64_t>(bytes_if_built(entry->value));
    Entries evicted;  // Outlives the lock, for freeing a value may take another.
    const auto lock = brief_lock(this);
    bytes_ += bytes - std::exchange(entry->bytes, bytes);
    // A value that can never fit goes first, and so spares the others.
    if (--entry->users == 0)
      idle_.splice(bytes > budget_ ? idle_.end() : idle_.begin(), in_use_, entry);
    while (bytes_ > budget_ && !idle_.empty()) {
      bytes_ -= idle_.back().bytes;
      by_key_.erase(idle_.back().key);
      evicted.splice(evicted.end(), idle_, std::prev(idle_.end()));
    }
  }

  std::int64_t budget_;
  /// Those that have users, and the others with the most recent first.
  mutable Entries in_use_, idle_;
  mutable std::unordered_map<std::string_view, Position> by_key_;
  mutable std::int64_t bytes_ = 0;
};

}  // namespace headrace
