#pragma once

#include <memory>
#include <utility>

#include "base/recent_cache.hpp"

namespace headrace {

class Gpu;

/// Keeps an object's copies on GPUs for as long as the object lives. Only the back end that makes
/// the copies knows their type.
class DeviceCopies {
 public:
  /// `build` gives a shared_ptr<const T>. `variant` tells apart copies that hold more or less.
  template <class T, class Build>
  std::shared_ptr<const T> get(const Gpu& gpu, int variant, const Build& build) const {
    return std::static_pointer_cast<const T>(*copies_.get({&gpu, variant}, build));
  }

 private:
  RecentCache<std::pair<const Gpu*, int>, std::shared_ptr<const void>> copies_;
};

}  // namespace headrace
