#include "accel/area_table.hpp"

#include <bit>
#include <limits>
#include <utility>

#include "base/spatial_order.hpp"
#include "math/triangle.hpp"

namespace headrace::accel {
namespace {

using math::Triangle;
using math::Vec3d;
using Entry = kernel::AreaTableView::Entry;

Entry entry_of(const Triangle& t, const Vec3d& origin, const Face& face, std::uint32_t last) {
  const Vec3d vectors[] = {t.a - origin, t.b - t.a, t.c - t.a};
  const Vec3d normal = t.unit_normal();
  Entry entry{{}, last, std::bit_cast<kernel::Corners>(face)};
  for (int i = 0; i < 3; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      entry.quads[i][axis] = static_cast<float>(vectors[i][axis]);
    }
    entry.quads[i][3] = static_cast<float>(normal[i]);
  }
  return entry;
}

}  // namespace

AreaTable::AreaTable(const Triangles& triangles, const std::vector<bool>& parts) {
  const auto [vertices, faces, bounds, labels] = triangles;
  Buffer<double> areas(faces.size());
  long double total = 0;
  math::Aabb chosen = parts.empty() ? math::Aabb::of(bounds) : math::Aabb();
  const Buffer<std::uint32_t> order = spatial_order(faces.size(), bounds, [&](std::size_t i) {
    const Triangle triangle = Triangle::of(triangles.vertices, triangles.faces[i]);
    const bool is_chosen = parts.empty() || parts[triangles.labels.part(i)];
    total += areas[i] = is_chosen ? triangle.area() : 0;
    if (is_chosen && !parts.empty()) chosen = chosen | triangle.bounds();
    return triangle.centroid();
  });
  view_ = {.vertices = vertex_span(vertices), .labels = labels, .area = static_cast<double>(total)};
  if (view_.area == 0) return;
  for (int axis = 0; axis < 3; ++axis) {
    const double middle = chosen.centre()[axis];
    if (std::abs(middle) > chosen.longest_side()) view_.origin[axis] = middle;
  }

  entries_ = Buffer<Entry>(faces.size());
  ids_ = Buffer<std::uint32_t>(faces.size());
  std::size_t count = 0;
  std::int64_t words_taken = 0;
  double fraction = 0;
  for (const std::uint32_t i : order) {
    fraction += areas[i] / view_.area;
    const auto words = static_cast<std::int64_t>(std::min(fraction, 1.0) * 0x1p32);
    if (std::exchange(words_taken, words) == words) continue;
    ids_[count] = i;
    entries_[count++] = entry_of(Triangle::of(vertices, faces[i]), view_.origin, faces[i],
                                 static_cast<std::uint32_t>(words - 1));
  }
  entries_[count - 1].last = std::numeric_limits<std::uint32_t>::max();
  view_.entries = {entries_.data(), count};
  view_.ids = {ids_.data(), count};
  make_guides();
}

void AreaTable::make_guides() {
  const std::size_t count = view_.entries.size;
  const int bits = view_.guide_bits = static_cast<int>(std::bit_width(count / 2 + 1));
  guides_ = Buffer<kernel::AreaTableView::Guide>(std::size_t{1} << bits);
  std::uint32_t first = 0;
  for (std::size_t i = 0; i < guides_.size(); ++i) {
    const std::uint64_t start = i << (32 - bits);
    while (entries_[first].last < start) ++first;
    guides_[i].first = first;
    std::size_t entry = first;
    for (std::uint8_t& step : guides_[i].steps) {
      const std::uint64_t last = entries_[std::min(entry++, count - 1)].last;
      step = std::min<std::uint64_t>((last - start) << bits >> 24, 0xFF);
    }
  }
  view_.guides = math::span_of(guides_);
}

}  // namespace headrace::accel
