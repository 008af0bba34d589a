#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "base/progress.hpp"
#include "simd/kernels.hpp"

namespace headrace::accel {

/// The triangles of some BVHs, which are watertight when taken together. The BVHs have the kernels'
/// width, and something else owns them.
struct ClosedSurface {
  std::size_t triangle_count() const {
    std::size_t count = 0;
    for (const kernel::WideBvhView* bvh : bvhs) count += bvh->faces.size;
    return count;
  }

  template <class Visit>
  void for_each_triangle(const Visit& visit) const {
    for (const kernel::WideBvhView* bvh : bvhs) {
      for (std::uint32_t i = 0; i < bvh->faces.size; ++i) {
        if (i % 16384 == 0) report_progress("indexing", static_cast<double>(i) / bvh->faces.size);
        visit(bvh->triangle(i));
      }
    }
  }

  /// Roughly the enclosed volume over the area, from a sample of the triangles.
  double thickness() const {
    const std::size_t step = triangle_count() / 8192 + 1;
    double volume = 0;
    double area = 0;
    for (const kernel::WideBvhView* bvh : bvhs) {
      for (std::size_t i = 0; i < bvh->faces.size; i += step) {
        volume += bvh->triangle(i).volume(box.centre());
        area += bvh->triangle(i).area();
      }
    }
    return std::abs(volume) / area;
  }

  /// As Kernels::count_crossings.
  void count_crossings(std::size_t count, const kernel::AxisSegment* segments, int* totals) const {
    for (const auto* bvh : bvhs) kernels.count_crossings(*bvh, count, segments, totals);
  }

  const simd::Kernels& kernels;
  std::vector<const kernel::WideBvhView*> bvhs;
  math::Aabb box;
};

}  // namespace headrace::accel
