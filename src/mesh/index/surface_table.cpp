#include "mesh/index/surface_table.hpp"

#include <bit>
#include <limits>
#include <utility>

#include "base/spatial_order.hpp"
#include "mesh/index/triangles.hpp"

namespace headrace::mesh {

SurfaceTable::SurfaceTable(Mesh mesh, const std::vector<bool>& parts) : mesh_(std::move(mesh)) {
  const auto faces = mesh_.faces();
  const auto vertices = mesh_.vertices();
  const auto face_parts = mesh_.face_parts();

  Buffer<double> areas(faces.size());
  long double total = 0;
  const Buffer<std::uint32_t> order =
      spatial_order(faces.size(), mesh_.info().bounds, [&](std::size_t i) {
        const Triangle triangle = triangle_of(vertices, faces[i]);
        areas[i] = parts.empty() || parts[face_parts[i]] ? length(area_vector(triangle)) : 0;
        total += areas[i];
        return centroid(triangle);
      });
  area_ = static_cast<double>(total);
  if (area_ == 0) return;

  entries_ = Buffer<kernel::SurfaceView::Entry>(faces.size());
  std::size_t count = 0;
  std::int64_t words_taken = 0;
  double share = 0;
  for (const std::uint32_t i : order) {
    share += areas[i] / area_;
    const auto words = static_cast<std::int64_t>(std::min(share, 1.0) * 0x1p32);
    if (std::exchange(words_taken, words) == words) continue;
    entries_[count++] = {static_cast<std::uint32_t>(words - 1),
                         {{faces[i][0], faces[i][1], faces[i][2]}}};
  }
  entries_[count - 1].last = std::numeric_limits<std::uint32_t>::max();

  const int guide_bits = static_cast<int>(std::bit_width(count));
  guide_shift_ = 32 - guide_bits;
  guide_ = Buffer<std::uint32_t>(std::size_t{1} << guide_bits);
  std::uint32_t entry = 0;
  for (std::size_t i = 0; i < guide_.size(); ++i) {
    while (entries_[entry].last < i << guide_shift_) ++entry;
    guide_[i] = entry;
  }
}

kernel::SurfaceView SurfaceTable::view() const {
  return {entries_.data(), guide_.data(), guide_shift_, vertex_data(mesh_.vertices())};
}

}  // namespace headrace::mesh
