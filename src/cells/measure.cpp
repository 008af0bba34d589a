#include "cells/measure.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace headrace::cells {
namespace {

/// Adds up pieces of a cell, in coordinates about the mean of its nodes.
struct PieceSum {
  double size = 0;
  Vec3d moment{};

  void add(double piece, const Vec3d& centre) {
    size += piece;
    moment = moment + centre * piece;
  }

  /// The tetrahedron between the origin and a triangle. Its size is six times its volume, and its
  /// centre four times its centroid.
  void add_cone(const Vec3d& a, const Vec3d& b, const Vec3d& c) {
    add(dot(a, cross(b, c)), a + b + c);
  }

  /// The same for a polygon, as a fan about its mean.
  void add_cone(std::span<const Vec3d> corners) {
    if (corners.size() == 3) return add_cone(corners[0], corners[1], corners[2]);
    Vec3d mean{};
    for (const Vec3d& corner : corners) mean = mean + corner;
    mean = mean * (1 / static_cast<double>(corners.size()));
    for (std::size_t i = 0, before = corners.size() - 1; i < corners.size(); before = i++) {
      add_cone(mean, corners[before], corners[i]);
    }
  }

  /// Sizes were added `size_scale` times too large, and centres `centre_scale` times.
  Measure measure(double size_scale, double centre_scale) const {
    return {size == 0 ? Vec3d{} : moment * (1 / (centre_scale * size)),
            std::abs(size) / size_scale,
            {},
            size < 0};
  }
};

constexpr auto hexahedron_quads = [] {
  std::array<std::array<int, 4>, 6> quads{};
  auto* next = quads.data();
  for_each_word(hexahedron_faces, [&](std::string_view word) {
    *next++ = {word[0] - 'a', word[1] - 'a', word[2] - 'a', word[3] - 'a'};
  });
  return quads;
}();

/// The fans of `PieceSum::add_cone` in closed form, for the commonest cell. With the mean m, the
/// diagonals p and q, and the twist t = a - b + c - d, a quad's size is m . (p x q), and its moment
/// is 3 m times that, plus a quarter of p (q . (m x t)) + q (p . (m x t)).
Measure of_hexahedron(const Vec3d* at) {
  // Two faces at a time, in the vectors that every processor has.
  using Pair = double __attribute__((vector_size(16)));
  using Pairs = math::Vec3<Pair>;
  const auto inner = [](const Pairs& u, const Pairs& v) {
    return u.x * v.x + u.y * v.y + u.z * v.z;
  };
  Pair size{};
  Pairs moment{};
#pragma GCC unroll 3
  for (std::size_t face = 0; face < hexahedron_quads.size(); face += 2) {
    const auto corner = [&](int i) {
      const Vec3d &one = at[hexahedron_quads[face][i]], &other = at[hexahedron_quads[face + 1][i]];
      return Pairs{{one.x, other.x}, {one.y, other.y}, {one.z, other.z}};
    };
    const Pairs a = corner(0), b = corner(1), c = corner(2), d = corner(3), p = c - a, q = d - b;
    const Pairs four_means = (a + c) + (b + d), twisted = cross(four_means, (a + c) - (b + d));
    const Pair own = inner(four_means, cross(p, q));
    size += own;
    moment = moment + four_means * (3 * own) + p * inner(q, twisted) + q * inner(p, twisted);
  }
  const auto total = [](Pair pair) { return pair[0] + pair[1]; };
  return PieceSum{total(size), {total(moment.x), total(moment.y), total(moment.z)}}.measure(24, 16);
}

Measure of_tetrahedron(const Vec3d* at) {
  const double volume = dot(at[3] - at[0], cross(at[1] - at[0], at[2] - at[0])) / 6;
  return {{}, std::abs(volume), {}, volume < 0};
}

/// From coordinates about `origin`, the mean of the nodes, to the mesh's.
Measure placed(Measure measure, const Vec3d& origin, const Points& points, Nodes nodes) {
  // In a collapsed cell the pieces cancel, and rounding could put the centroid anywhere.
  const double offset = dot(measure.centroid, measure.centroid);
  const auto is_as_far = [&](std::uint32_t node) {
    return dot(points[node] - origin, points[node] - origin) >= offset;
  };
  measure.centroid = std::ranges::any_of(nodes, is_as_far) ? origin + measure.centroid : origin;
  return measure;
}

Vec3d mean_of(const Points& points, Nodes nodes) {
  const Vec3d first = points[nodes[0]];
  Vec3d sum{};
  for (const std::uint32_t node : nodes.subspan(1)) sum = sum + (points[node] - first);
  return first + sum * (1 / static_cast<double>(nodes.size()));
}

template <std::size_t count, Measure (*measure)(const Vec3d*)>
[[gnu::flatten]] Measure of_fixed(const Points& points, Nodes nodes) {
  std::array<Vec3d, count> at;
  Vec3d origin{};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) origin = origin + (at[i] = points[nodes[i]]);
  origin = origin * (1.0 / count);
#pragma GCC unroll 8
  for (Vec3d& corner : at) corner = corner - origin;
  return placed(measure(at.data()), origin, points, nodes);
}

}  // namespace

Measure Measurer::operator()(const Cell& cell) {
  if (cell.type->id == type_id::hexahedron) return of_fixed<8, of_hexahedron>(points_, cell.nodes);
  if (cell.type->id == type_id::tetrahedron)
    return of_fixed<4, of_tetrahedron>(points_, cell.nodes);
  if (cell.nodes.empty()) return {};
  const Vec3d origin = mean_of(points_, cell.nodes);
  const int dimension = cell.type->dimension;
  if (dimension == 0) return {origin, static_cast<double>(cell.nodes.size())};
  return placed(dimension == 3   ? of_solid(cell, origin)
                : dimension == 2 ? of_surface(cell, origin)
                                 : of_line(cell, origin),
                origin, points_, cell.nodes);
}

Measure Measurer::of_line(const Cell& cell, const Vec3d& origin) const {
  PieceSum sum;
  for_each_edge(cell, [&](std::uint32_t from, std::uint32_t to) {
    const Vec3d a = points_[from] - origin, b = points_[to] - origin;
    sum.add(length(b - a), a + b);
  });
  return sum.measure(1, 2);
}

Measure Measurer::of_surface(const Cell& cell, const Vec3d& origin) {
  corners_.clear();
  const auto add = [&](auto... nodes) { (corners_.push_back(points_[nodes] - origin), ...); };
  const Nodes outline = is_polygon(cell) ? outline_of(cell, outline_) : Nodes();
  for (std::size_t i = 2; i < outline.size(); ++i) add(outline[0], outline[i - 1], outline[i]);
  if (!is_polygon(cell)) for_each_triangle(cell, add);

  const auto normal_at = [&](std::size_t i) {
    return cross(corners_[i + 1] - corners_[i], corners_[i + 2] - corners_[i]);
  };
  Vec3d normal{};
  for (std::size_t i = 0; i < corners_.size(); i += 3) normal = normal + normal_at(i);
  normal = normalized(normal, Vec3d{});

  // These are VTK's areas where a cell is warped: a quad's is its vector area, and any other's is
  // that of its triangles. A polygon's fan may reach outside it, and then counts against it.
  PieceSum sum;
  for (std::size_t i = 0; i < corners_.size(); i += 3) {
    const Vec3d own = normal_at(i);
    const double along = dot(own, normal);
    const double area = outline.empty() ? length(own) : std::copysign(length(own), along);
    sum.add(outline.size() == 4 ? along : area, corners_[i] + corners_[i + 1] + corners_[i + 2]);
  }
  const Measure measure = sum.measure(2, 3);
  return {measure.centroid, measure.size, normal};
}

Measure Measurer::of_solid(const Cell& cell, const Vec3d& origin) {
  PieceSum sum;
  for (const Cell& face : faces_(cell)) {
    if (is_polygon(face)) {
      corners_.resize(face.nodes.size());
      for (std::size_t i = 0; i < corners_.size(); ++i)
        corners_[i] = points_[face.nodes[i]] - origin;
      sum.add_cone(corners_);
    } else {
      for_each_triangle(face, [&](auto... nodes) { sum.add_cone((points_[nodes] - origin)...); });
    }
  }
  return sum.measure(6, 4);
}

}  // namespace headrace::cells
