#include "mesh/index/surface_table.hpp"

#include <bit>
#include <limits>
#include <utility>

#include "base/spatial_order.hpp"
#include "mesh/index/triangles.hpp"

namespace headrace::mesh {
namespace {

using Entry = kernel::SurfaceView::Entry;

Entry entry_of(std::span<const Point> vertices, const Face& face, std::uint32_t last) {
  const Triangle t = triangle_of(vertices, face);
  const math::Vec3d vectors[] = {t[0], t[1] - t[0], t[2] - t[0]};
  const math::Vec3d normal = kernel::unit_normal(vectors[1], vectors[2]);
  Entry entry{{}, last, std::bit_cast<kernel::Corners>(face)};
  for (int i = 0; i < 3; ++i) {
    for (int axis = 0; axis < 3; ++axis)
      entry.quads[i][axis] = static_cast<float>(vectors[i][axis]);
    entry.quads[i][3] = static_cast<float>(normal[i]);
  }
  return entry;
}

}  // namespace

SurfaceTable::SurfaceTable(Mesh mesh, const std::function<bool(std::size_t face)>& is_wanted)
    : mesh_(std::move(mesh)) {
  const auto faces = mesh_.faces();
  const auto vertices = mesh_.vertices();

  Buffer<double> areas(faces.size());
  long double total = 0;
  const Buffer<std::uint32_t> order =
      spatial_order(faces.size(), mesh_.info().bounds, [&](std::size_t i) {
        const Triangle triangle = triangle_of(vertices, faces[i]);
        areas[i] = is_wanted(i) ? length(area_vector(triangle)) : 0;
        total += areas[i];
        return centroid(triangle);
      });
  area_ = static_cast<double>(total);
  if (area_ == 0) return;

  entries_ = Buffer<Entry>(faces.size());
  std::int64_t words_taken = 0;
  double share = 0;
  for (const std::uint32_t i : order) {
    share += areas[i] / area_;
    const auto words = static_cast<std::int64_t>(std::min(share, 1.0) * 0x1p32);
    if (std::exchange(words_taken, words) == words) continue;
    entries_[count_++] = entry_of(vertices, faces[i], static_cast<std::uint32_t>(words - 1));
  }
  entries_[count_ - 1].last = std::numeric_limits<std::uint32_t>::max();
  make_guides();
}

void SurfaceTable::make_guides() {
  guide_bits_ = static_cast<int>(std::bit_width(count_ / 2 + 1));
  guides_ = Buffer<kernel::SurfaceView::Guide>(std::size_t{1} << guide_bits_);
  std::uint32_t first = 0;
  for (std::size_t i = 0; i < guides_.size(); ++i) {
    const std::uint64_t start = i << (32 - guide_bits_);
    while (entries_[first].last < start) ++first;
    guides_[i].first = first;
    std::size_t entry = first;
    for (std::uint8_t& step : guides_[i].steps) {
      const std::uint64_t last = entries_[std::min(entry++, count_ - 1)].last;
      step = std::min<std::uint64_t>((last - start) << guide_bits_ >> 24, 0xFF);
    }
  }
}

std::span<const Entry> SurfaceTable::entries_between(double low, double high) const {
  const auto picked_by = [&](double words) {
    const auto word = static_cast<std::uint32_t>(std::clamp(words, 0.0, 0x1p32 - 1));
    return &view().pick(word, view().guess(word));
  };
  return {picked_by(low * 0x1p32 - 1), picked_by(high * 0x1p32 + 1) + 1};
}

}  // namespace headrace::mesh
