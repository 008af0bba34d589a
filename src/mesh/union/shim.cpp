#include "mesh/union/shim.hpp"

#include <algorithm>

namespace headrace::mesh {

std::optional<Shim> Shim::between(const Triangle& face, const Triangle& other, double tolerance) {
  const Vec3d normal = face.unit_normal();
  if (!(dot(normal, other.unit_normal()) < -parallel_cosine)) return std::nullopt;
  const auto height = [&](const Vec3d& p) { return dot(p - face.a, normal); };
  Polygon gap = clipped({other.a, other.b, other.c}, height);
  gap = clipped(gap, [&](const Vec3d& p) { return tolerance - height(p); });
  for (int i = 0; i < 3; ++i) {
    const Vec3d inward = cross(normal, face[(i + 1) % 3] - face[i]);
    gap = clipped(gap, [&](const Vec3d& p) { return dot(p - face[i], inward); });
  }
  const auto is_apart = [&](const Vec3d& p) { return height(p) > 0; };
  if (gap.size() < 3 || std::ranges::none_of(gap, is_apart)) return std::nullopt;

  // It reaches a little into the solids and its neighbours, so that no point slips between them.
  const double overlap = 1e-3 * tolerance;
  const Vec3d centre = mean_of(gap);
  Shim shim;
  for (const Vec3d& corner : gap) {
    const Vec3d p = corner + normalized(corner - centre, Vec3d{}) * overlap;
    shim.top.push_back(p + normal * overlap);
    shim.bottom.push_back(p - normal * (height(p) + overlap));
  }
  return shim;
}

void Shim::add_to(std::vector<Point>& vertices, std::vector<Face>& faces) const {
  const auto count = static_cast<Index>(top.size());
  const auto up = static_cast<Index>(vertices.size());
  const Index down = up + count;
  for (const Polygon* end : {&top, &bottom}) {
    for (const Vec3d& p : *end) vertices.push_back({p.x, p.y, p.z});
  }
  for (Index i = 0; i < count; ++i) {
    const Index j = (i + 1) % count;
    faces.insert(faces.end(), {{up + i, up + j, down + j}, {up + i, down + j, down + i}});
    if (i == 0 || j == 0) continue;
    faces.insert(faces.end(), {{up, up + j, up + i}, {down, down + i, down + j}});
  }
}

}  // namespace headrace::mesh
