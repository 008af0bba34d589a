#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <sys/mman.h>

namespace headrace::mesh {

/// As `reserve`, but asks for huge pages: faulting small ones in costs more than parsing.
template <class T>
[[gnu::noinline]] void reserve_large(std::vector<T>& items, std::size_t capacity) {
  if (capacity <= items.capacity()) return;
  std::vector<T> larger;
  larger.reserve(capacity);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (const std::size_t bytes = capacity * sizeof(T); bytes >= 2 * huge_page) {
    char* start = reinterpret_cast<char*>(larger.data());
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(start) % huge_page;
    madvise(start + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  larger.assign(items.begin(), items.end());
  items.swap(larger);
}

template <class T>
inline void append(std::vector<T>& items, const T& item) {
  if (items.size() == items.capacity()) [[unlikely]] {
    reserve_large(items, std::max<std::size_t>(64, 2 * items.size()));
  }
  items.push_back(item);
}

}  // namespace headrace::mesh
