#pragma once

#include <functional>

#include "base/memory.hpp"
#include "base/mirror.hpp"
#include "mesh/index/triangles.hpp"

namespace headrace::mesh {

/// Picks triangles in proportion to their area. They are listed in spatial order, so that a
/// well-spread sequence of picks is also well spread over the surface.
class SurfaceTable {
 public:
  SurfaceTable(Mesh mesh, const std::function<bool(std::size_t face)>& is_wanted);

  double area() const { return area_; }
  /// The entries that numbers from `low` to `high`, within (0, 1), pick.
  std::span<const kernel::SurfaceView::Entry> entries_between(double low, double high) const;
  /// Only for a table with some area.
  template <class Place = InPlace>
  kernel::SurfaceView view(Place&& place = {}) const {
    return {place(std::span(entries_.data(), count_)), place(guides_), guide_bits_,
            place(vertex_span(mesh_.vertices()))};
  }

 private:
  void make_guides();

  Mesh mesh_;
  double area_ = 0;
  Buffer<kernel::SurfaceView::Entry> entries_;
  std::size_t count_ = 0;
  Buffer<kernel::SurfaceView::Guide> guides_;
  int guide_bits_ = 0;
};

}  // namespace headrace::mesh
