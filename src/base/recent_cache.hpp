#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "base/brief_lock.hpp"
#include "base/lazy.hpp"

namespace headrace {

/// A thread-safe LRU cache. A value must depend on its key alone, so that call order never matters.
template <class Key, class Value, std::size_t capacity = 16>
class RecentCache {
 public:
  template <class Build>
  std::shared_ptr<const Value> get(const Key& key, const Build& build) const {
    const std::shared_ptr<Entry> entry = find_or_add(key);
    return {entry, &entry->value.get(build)};
  }

  /// The sum of `term(value)` over the values that are built.
  template <class Term>
  std::size_t sum(const Term& term) const {
    auto lock = brief_lock(this);
    const std::vector<std::shared_ptr<Entry>> entries = entries_;
    lock.unlock();
    std::size_t total = 0;
    for (const std::shared_ptr<Entry>& entry : entries) {
      if (const Value* const value = entry->value.if_built()) total += term(*value);
    }
    return total;
  }

 private:
  struct Entry {
    explicit Entry(Key entry_key) : key(std::move(entry_key)) {}
    Key key;
    Lazy<Value> value;
  };

  std::shared_ptr<Entry> find_or_add(const Key& key) const {
    std::shared_ptr<Entry> evicted;  // Freed after unlocking: its destructor may take a lock.
    const auto lock = brief_lock(this);
    auto found = std::find_if(entries_.begin(), entries_.end(),
                              [&](const auto& entry) { return entry->key == key; });
    if (found == entries_.end()) {
      if (entries_.size() < capacity) entries_.emplace_back();
      found = entries_.end() - 1;
      evicted = std::exchange(*found, std::make_shared<Entry>(key));
    }
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front();
  }

  mutable std::vector<std::shared_ptr<Entry>> entries_;
};

}  // namespace headrace
