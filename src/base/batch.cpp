#include "headrace/batch.hpp"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace headrace {

void Batch::set(std::string name, Array array) {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  if (found == entries_.end()) {
    entries_.push_back({std::move(name), std::move(array)});
  } else {
    found->array = std::move(array);
  }
}

const Array* Batch::find(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return found == entries_.end() ? nullptr : &found->array;
}

const Array& Batch::at(std::string_view name) const {
  const Array* array = find(name);
  if (array == nullptr) fail("there is no '{}' among: {}", name, fmt::join(names(), ", "));
  return *array;
}

Batch Batch::to_host() const {
  Batch copy = *this;
  for (Entry& entry : copy.entries_) entry.array = entry.array.to_host();
  return copy;
}

std::vector<std::string> Batch::names() const {
  std::vector<std::string> result;
  result.reserve(entries_.size());
  for (const Entry& entry : entries_) result.push_back(entry.name);
  return result;
}

}  // namespace headrace
