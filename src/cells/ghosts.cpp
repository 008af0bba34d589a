#include "cells/ghosts.hpp"

#include <cmath>
#include <map>
#include <ranges>

#include "cells/points.hpp"
#include "headrace/bounds.hpp"

namespace headrace::cells {

std::vector<GhostPoint> ghost_points(const CellMesh& mesh) {
  const StoredField* const stored = find_field(mesh.point_data, ghost_field);
  if (stored == nullptr) return {};
  const std::shared_ptr<void> flags = stored->values.copy(Scalar::i32);
  const auto is_ghost = [&](std::size_t p) {
    return (static_cast<const std::int32_t*>(flags.get())[p] & ghost_point_flags) != 0;
  };
  const Points points(mesh.points);
  const auto place_of = [&](std::size_t p) { return Point{points[p].x, points[p].y, points[p].z}; };
  const auto has_place = [&](std::size_t p) {
    return std::isfinite(points[p].x + points[p].y + points[p].z);
  };

  std::vector<GhostPoint> ghosts;
  std::multimap<Point, std::size_t> unclaimed;
  for (std::uint32_t p = 0; p < mesh.point_count(); ++p) {
    if (!is_ghost(p)) continue;
    if (has_place(p)) unclaimed.emplace(place_of(p), ghosts.size());
    ghosts.push_back({p, p});
  }
  for (std::uint32_t p = 0; p < mesh.point_count() && !unclaimed.empty(); ++p) {
    if (is_ghost(p) || !has_place(p)) continue;
    const auto [begin, end] = unclaimed.equal_range(place_of(p));
    for (const auto& [place, ghost] : std::ranges::subrange(begin, end)) ghosts[ghost].owner = p;
    unclaimed.erase(begin, end);
  }
  return ghosts;
}

}  // namespace headrace::cells
