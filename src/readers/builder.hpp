#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/input.hpp"
#include "headrace/errors.hpp"
#include "mesh/draft.hpp"
#include "mesh/growth.hpp"
#include "mesh/welder.hpp"

namespace headrace::readers {

using math::to_vec3;
using math::Vec3d;
using mesh::Index;

/// The triangle of a strip that ends at corner `last`, wound as the strip's first.
inline Face strip_triangle(std::span<const Index> corners, std::size_t last) {
  return {corners[last - 2 + last % 2], corners[last - 1 - last % 2], corners[last]};
}

/// Collects what a reader finds, and checks it while `input` still knows the place. A reader gives
/// faces either all by vertex numbers or all by their corners. Each triangle, polygon or strip that
/// it adds takes the next face number.
class Builder {
 public:
  explicit Builder(const Input& input) : input_(input), draft_{.source = input.source()} {}
  Builder(Builder&&) = delete;

  /// Refuses counts past the limits, and makes room as far as the file's size bears them out.
  void expect(std::uint64_t vertices, std::uint64_t faces);
  /// As `expect`, for faces given by their corners.
  void expect_corners(std::uint64_t faces);

  std::size_t vertex_count() const { return mesh_.vertices.size(); }
  std::span<const Face> faces() const { return mesh_.faces; }
  std::size_t face_count() const { return mesh_.faces.size() + corners_.size() / 3; }

  /// Throws unless the coordinates are finite and within the limit.
  void check(const Point& point) const {
    if (!mesh::in_range(point)) [[unlikely]] {
      throw InvalidInput(fault_of(point));
    }
  }

  /// A vertex may be out of range if no face uses it, as scanners mark the points that they missed.
  void add_vertex(const Point& point) {
    if (!mesh::in_range(point) && !first_fault_) [[unlikely]] {
      first_fault_ = {static_cast<Index>(vertex_count()), fault_of(point)};
    }
    mesh::append(mesh_.vertices, point);
  }

  /// Gives `index`, which a file counts from 0, if it is below `count`.
  Index checked_index(std::int64_t index, std::uint64_t count) const {
    if (index < 0 || static_cast<std::uint64_t>(index) >= count) refuse_index(index, count);
    return static_cast<Index>(index);
  }

  void add_triangle(const Face& face) {
    if (mesh_.faces.size() >= mesh::limits::triangles) check_counts(0, mesh_.faces.size() + 1);
    mesh::append(mesh_.faces, face);
  }

  void add_triangle(const std::array<Point, 3>& corners) {
    for (const Point& corner : corners) {
      check(corner);
      corners_.push_back(corner);
    }
    if (corners_.size() >= corner_batch) weld_corners();
  }

  /// Takes points, or the numbers of vertices that may come later. Fewer than three corners make no
  /// triangle.
  template <class Corners>
  void add_polygon(const Corners& corners) {
    const std::size_t first = face_count();
    for (std::size_t i = 2; i < corners.size(); ++i) {
      add_triangle(std::array{corners[0], corners[i - 1], corners[i]});
    }
    if (corners.size() != 3) end_polygon(first);
  }

  void add_strip(std::span<const Index> corners);

  /// Gives the triangles from `first` on, of which there may be none, a single face number.
  void end_face(std::size_t first);
  std::int64_t next_number() const {
    return static_cast<std::int64_t>(face_count()) + number_offset_;
  }
  /// Makes the next face take this number, and those after it follow on.
  void continue_from(std::int64_t number);
  /// The faces that follow are numbered after all faces of lower rank, wherever those are.
  void begin_rank(int rank);

  /// Puts the faces that follow in the part `name`, or in none if it is empty.
  void begin_part(std::string_view name);

  /// Adds a warning about the place that the input has reached.
  void warn(std::string_view sentence);
  /// Notes a sign that the file was cut short, to be told only if the mesh turns out open.
  void suspect(std::string_view sign);
  /// Text without a last line end may have lost digits, or whole lines.
  void suspect_if_unended();

  /// Throws if there are no faces.
  mesh::Draft finish() &&;

 private:
  static constexpr std::size_t corner_batch = 3 * 512;

  /// Consecutive faces of one rank.
  struct Run {
    int rank;
    std::size_t first_triangle;
    std::int64_t first_number;
  };

  /// The message that refuses a point, at the place that the input has reached.
  std::string fault_of(const Point& point) const;
  void check_used_vertices() const;
  [[noreturn]] void refuse_index(std::int64_t index, std::uint64_t count) const;
  void check_counts(std::uint64_t vertices, std::uint64_t faces) const;
  std::size_t credible(std::uint64_t count, std::uint64_t least_bytes_each) const;
  void end_polygon(std::size_t first);
  std::int32_t checked_number(std::int64_t number) const;
  void number_triangles(std::size_t end);
  void number_by_rank();
  void weld_corners();
  void end_part();

  const Input& input_;
  /// Each of its polygons is a fan until all vertices are known.
  mesh::Draft draft_;
  MeshArrays& mesh_ = draft_.arrays;
  /// A triangle past the end of `source_faces` has its own index plus this as its face number.
  std::int64_t number_offset_ = 0;
  std::vector<Run> runs_;
  std::vector<Point> corners_;
  mesh::Welder welder_;
  std::string part_;
  std::size_t part_start_ = 0;
  std::unordered_map<std::string, Index> part_numbers_;
  std::size_t short_polygons_ = 0;
  std::optional<std::pair<Index, std::string>> first_fault_;
};

}  // namespace headrace::readers
