#include "readers/builder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "mesh/arrays.hpp"
#include "mesh/triangulator.hpp"

namespace headrace::readers {
namespace {

/// Recuts the fan of each polygon that is not convex.
void triangulate_fans(mesh::Draft& draft) {
  mesh::Triangulator triangulator(draft.arrays.vertices);
  for (std::size_t i = 0; i < draft.polygons.size(); ++i) {
    mesh::tick("triangulating", i, draft.polygons.size());
    const mesh::PolygonFaces fan = draft.polygons[i];
    if (!triangulator.recut(std::span(draft.arrays.faces).subspan(fan.first, fan.count))) {
      fail("{}: a polygon of {} corners is too tangled to triangulate; export triangles",
           draft.source, fan.count + 2);
    }
  }
}

}  // namespace

void Builder::check_counts(std::uint64_t vertices, std::uint64_t faces) const {
  const auto check_count = [&](std::uint64_t count, std::string_view what, std::uint64_t limit) {
    if (count <= limit) return;
    input_.fail("{} {} are past the limit of {}; the file is damaged, or needs decimating", count,
                what, limit);
  };
  check_count(faces, "faces", mesh::limits::triangles);
  check_count(vertices, "vertices", mesh::limits::vertices);
}

std::size_t Builder::credible(std::uint64_t count, std::uint64_t least_bytes_each) const {
  const auto bytes = input_.remaining();
  return bytes && count <= *bytes / least_bytes_each ? count : 0;
}

void Builder::expect(std::uint64_t vertices, std::uint64_t faces) {
  check_counts(vertices, faces);
  if (mesh_.vertices.empty()) mesh::reserve_large(mesh_.vertices, credible(vertices, 12));
  if (mesh_.faces.empty()) mesh::reserve_large(mesh_.faces, credible(faces, 7));
}

void Builder::expect_corners(std::uint64_t faces) {
  expect(0, faces);
  // A closed surface has about half as many vertices as triangles.
  welder_.reserve(credible(faces, 36) * 33 / 64 + corner_batch);
}

std::string Builder::fault_of(const Point& point) const {
  return fmt::format(
      "{}: a vertex is ({}, {}, {}); coordinates must be finite, not NaN, and within {}, so "
      "mend it in the program that wrote the file",
      input_.place(), point[0], point[1], point[2], mesh::limits::largest_coordinate);
}

void Builder::check_used_vertices() const {
  if (!first_fault_) return;
  const auto& [vertex, message] = *first_fault_;
  const auto uses_it = [bad = vertex](const Face& face) {
    return std::ranges::count(face, bad) > 0;
  };
  if (mesh_.faces.empty() || std::ranges::any_of(mesh_.faces, uses_it)) throw InvalidInput(message);
  mesh::check_arrays({mesh_.vertices, mesh_.faces}, input_.source());
}

void Builder::refuse_index(std::int64_t index, std::uint64_t count) const {
  input_.fail("a face has index {}, which is out of range: there are {} vertices, counted from 0",
              index, count);
}

[[gnu::flatten]] void Builder::end_polygon(std::size_t first) {
  const std::size_t count = face_count() - first;
  if (count == 0) ++short_polygons_;
  if (count > 1)
    mesh::append(draft_.polygons, {static_cast<Index>(first), static_cast<Index>(count)});
  end_face(first);
}

void Builder::add_strip(std::span<const Index> corners) {
  const std::size_t first = face_count();
  for (std::size_t i = 2; i < corners.size(); ++i) {
    // A strip repeats a vertex to turn a corner, which is no damage.
    if (const Face face = strip_triangle(corners, i); !mesh::repeats_a_vertex(face))
      add_triangle(face);
  }
  end_face(first);
}

std::int32_t Builder::checked_number(std::int64_t number) const {
  if (number > INT32_MAX) input_.fail("the limit is {} faces, lines and points", INT32_MAX);
  return static_cast<std::int32_t>(number);
}

/// Extends `source_faces` to the first `end` triangles.
void Builder::number_triangles(std::size_t end) {
  std::vector<std::int32_t>& numbers = mesh_.source_faces;
  while (numbers.size() < end)
    mesh::append(numbers, checked_number(std::ssize(numbers) + number_offset_));
}

void Builder::end_face(std::size_t first) {
  const std::size_t end = face_count();
  if (end == first + 1) return;
  if (mesh_.source_faces.size() < first) number_triangles(first);
  const std::int32_t number = checked_number(std::int64_t(first) + number_offset_);
  for (std::size_t f = first; f < end; ++f) mesh::append(mesh_.source_faces, number);
  number_offset_ += 1 - std::int64_t(end - first);
}

void Builder::continue_from(std::int64_t number) {
  if (number == next_number()) return;
  number_triangles(face_count());
  number_offset_ += checked_number(number) - next_number();
}

void Builder::begin_rank(int rank) { runs_.push_back({rank, face_count(), next_number()}); }

void Builder::number_by_rank() {
  if (std::ranges::is_sorted(runs_, {}, &Run::rank)) return;
  std::vector<std::size_t> order(runs_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return runs_[i].rank; });
  begin_rank(0);  // Marks the end of the last run.
  number_triangles(face_count());
  std::int64_t next = 0;
  for (const std::size_t i : order) {
    for (std::size_t f = runs_[i].first_triangle; f < runs_[i + 1].first_triangle; ++f) {
      mesh_.source_faces[f] = checked_number(mesh_.source_faces[f] - runs_[i].first_number + next);
    }
    next += runs_[i + 1].first_number - runs_[i].first_number;
  }
}

void Builder::weld_corners() {
  std::array<Index, corner_batch> numbers;
  welder_.add(corners_, numbers.data());
  for (std::size_t i = 0; i < corners_.size(); i += 3) {
    add_triangle(Face{numbers[i], numbers[i + 1], numbers[i + 2]});
  }
  corners_.clear();
  draft_.welded = true;
}

void Builder::end_part() {
  if (face_count() == part_start_) return;
  part_start_ = face_count();
  const auto [entry, is_new] =
      part_numbers_.try_emplace(part_, static_cast<Index>(mesh_.parts.size()));
  if (is_new) mesh_.parts.push_back(part_);
  if (mesh_.parts.size() > mesh::limits::parts)
    input_.fail("the limit is {} parts", mesh::limits::parts);
  mesh_.face_parts.resize(part_start_, entry->second);
}

void Builder::begin_part(std::string_view name) {
  if (name == part_) return;
  if (name.size() > mesh::limits::name_bytes) {
    input_.fail("a name of {} bytes is past the limit of {}", name.size(),
                mesh::limits::name_bytes);
  }
  end_part();
  part_ = name;
}

void Builder::warn(std::string_view sentence) {
  draft_.warnings.push_back(fmt::format("{}: {}", input_.place(), sentence));
}

void Builder::suspect(std::string_view sign) {
  draft_.warning_if_open = fmt::format(
      "{}: the mesh is open and {}, so the file may have been cut short", input_.place(), sign);
}

void Builder::suspect_if_unended() {
  if (input_.line_is_unended()) suspect("the last line has no line end");
}

mesh::Draft Builder::finish() && {
  if (!corners_.empty()) weld_corners();
  if (draft_.welded) mesh_.vertices = std::move(welder_).take();
  check_used_vertices();
  if (mesh_.faces.empty() && mesh_.vertices.empty()) {
    input_.fail("the file ends with no faces in it; check that the export had a surface selected");
  }
  if (mesh_.faces.empty()) {
    input_.fail(
        "the file has {} points but no faces, so it is a point cloud or was cut short; "
        "reconstruct a surface from it, as MeshLab can",
        mesh_.vertices.size());
  }
  if (!part_.empty() || !mesh_.parts.empty()) end_part();
  if (number_offset_ != 0 || !mesh_.source_faces.empty()) number_triangles(face_count());
  number_by_rank();
  draft_.numbered_faces = std::ssize(mesh_.faces) + number_offset_;
  triangulate_fans(draft_);
  if (short_polygons_ > 0) {
    draft_.warnings.push_back(fmt::format("{}: left out {} face(s) with fewer than three corners",
                                          input_.source(), short_polygons_));
  }
  return std::move(draft_);
}

}  // namespace headrace::readers
