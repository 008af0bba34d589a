#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/array.hpp"

namespace headrace {

/// Named arrays, in the order in which they were added.
class Batch {
 public:
  struct Entry {
    std::string name;
    Array array;
  };

  /// Adds an array, or replaces the one of that name.
  void set(std::string name, Array array);
  /// Null if no array has that name.
  const Array* find(std::string_view name) const;
  /// Throws InvalidInput, listing the names, if no array has that name.
  const Array& at(std::string_view name) const;

  /// The same arrays, with any that are on a GPU copied to the host.
  Batch to_host() const;

  std::vector<std::string> names() const;
  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

}  // namespace headrace
