#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <utility>

#include "base/recent_cache.hpp"

// Kernels read views: plain structs that point to flat arrays. An owner's `view(place)` passes each
// array through `place`, which says where kernels will find it.

namespace headrace {

/// Leaves arrays where they are, for the CPU.
struct InPlace {
  template <class Range>
  auto operator()(const Range& elements) const {
    return std::ranges::data(elements);
  }
};

/// Copies arrays to a GPU. The pointers that it gives are not for the host to follow.
class Mirror {
 public:
  virtual ~Mirror() = default;

  template <class Range, class T = std::ranges::range_value_t<Range>>
  const T* operator()(const Range& elements) {
    return static_cast<const T*>(copy_bytes(std::as_bytes(std::span<const T>(elements))));
  }

 private:
  virtual const void* copy_bytes(std::span<const std::byte> bytes) = 0;
};

class Gpu;

/// Keeps an object's copies on GPUs, whose type only a later layer knows, for as long as it lives.
class GpuCopies {
 public:
  /// `build` gives a shared_ptr<const T>. A copy that is not `whole` lacks some costly part.
  template <class T, class Build>
  std::shared_ptr<const T> get(const Gpu& gpu, bool whole, const Build& build) const {
    return std::static_pointer_cast<const T>(*copies_.get({&gpu, whole}, build));
  }

 private:
  RecentCache<std::pair<const Gpu*, bool>, std::shared_ptr<const void>> copies_;
};

}  // namespace headrace
