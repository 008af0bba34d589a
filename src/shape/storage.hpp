#pragma once

#include <memory>
#include <memory_resource>
#include <vector>

#include "math/span.hpp"

namespace headrace::shape {

/// Owns the many small arrays that a flat program or plan points to.
class Storage {
 public:
  /// A copy of the elements, which lasts as long as the storage.
  template <class T>
  math::Span<T> copy(math::Span<T> elements) {
    if (elements.empty()) return {};
    T* const place = static_cast<T*>(arena_.allocate(elements.size * sizeof(T), alignof(T)));
    std::uninitialized_copy(elements.begin(), elements.end(), place);
    return {place, elements.size};
  }
  void hold(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }

 private:
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<std::shared_ptr<const void>> owners_;
};

}  // namespace headrace::shape
