#include "readers/vtk_cells.hpp"

#include <utility>
#include <vector>

#include "base/text.hpp"

namespace headrace::readers::vtk {
namespace {

constexpr std::string_view extract_surface =
    "use Extract Surface in ParaView, and save that as .vtp";

constexpr std::int64_t strip_type = 6;
constexpr std::int64_t polygon_type = 7;

/// Triangles through all the nodes of a cell, as digits; empty if the type has no such table.
std::string_view pattern_of(std::int64_t type) {
  switch (type) {
    case 8:  // pixel
      return "013032";
    case 22:  // quadratic triangle
      return "035314542345";
    case 23:  // quadratic quad
      return "047154265376456467";
    case 28:  // biquadratic quad
      return "048418158528268638378708";
    case 34:  // biquadratic triangle
      return "036316146426256506";
    default:
      return "";
  }
}

bool is_point_or_line(std::int64_t type) {
  return (type >= 0 && type <= 4) || type == 21 || type == 35 || type == 68 || type == 75;
}

bool is_solid(std::int64_t type) {
  return (type >= 10 && type <= 16) || (type >= 24 && type <= 33 && type != 28 && type != 30) ||
         type == 37 || type == 41 || type == 42 || (type >= 71 && type <= 74) ||
         (type >= 78 && type <= 81);
}

void add_cell(const Input& input, Builder& builder, std::int64_t type,
              std::span<const Index> nodes) {
  if (nodes.empty() || is_point_or_line(type)) {
    builder.skip_faces(1);
  } else if (type == 5 || type == 9 || type == polygon_type) {
    builder.add_polygon(nodes);
  } else if (type == strip_type) {
    builder.add_strip(nodes);
  } else if (const std::string_view pattern = pattern_of(type); !pattern.empty()) {
    const std::size_t needed = *std::max_element(pattern.begin(), pattern.end()) - '0' + 1;
    if (nodes.size() != needed) {
      input.fail("a cell of type {} has {} nodes, but needs {}", type, nodes.size(), needed);
    }
    for (std::size_t i = 0; i < pattern.size(); i += 3) {
      builder.add_triangle(
          Face{nodes[pattern[i] - '0'], nodes[pattern[i + 1] - '0'], nodes[pattern[i + 2] - '0']});
    }
    builder.end_face(builder.face_count() - pattern.size() / 3);
  } else {
    input.fail("cells of VTK type {} are not read; {}", type, extract_surface);
  }
}

}  // namespace

PointRange add_points(Builder& builder, const Numbers& coordinates) {
  const PointRange points{builder.vertex_count(), coordinates.size() / 3};
  builder.expect(points.first + points.count, 0);
  for (std::size_t i = 0; i < points.count; ++i) {
    mesh::tick("reading", i, points.count);
    builder.add_vertex({coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2]});
  }
  return points;
}

void skip_cells(Builder& builder, Section section, std::uint64_t count) {
  builder.begin_rank(static_cast<int>(section));
  builder.skip_faces(count);
}

void add_cells(const Input& input, Builder& builder, PointRange points, Section section,
               const Cells& cells) {
  builder.begin_rank(static_cast<int>(section));
  const bool has_types = section == Section::cells;
  const std::int64_t common_type = section == Section::strips ? strip_type : polygon_type;
  const std::size_t ends = cells.offsets.size();
  const std::size_t count = has_types ? cells.types.size() : cells.count();
  if (count != ends && count + 1 != ends) {
    input.fail("there are {} cell types for {} offsets, so the file is damaged", count, ends);
  }
  const std::size_t indices = cells.connectivity.size();
  std::vector<Index> nodes;
  std::size_t at = 0;
  for (std::size_t cell = 0; cell < count; ++cell) {
    mesh::tick("reading", cell, count);
    const std::int64_t cell_type = has_types ? whole(cells.types[cell]) : common_type;
    if (is_solid(cell_type)) {
      input.fail("the file is a volume grid of solid cells, not a surface; {}", extract_surface);
    }
    const std::int64_t end = whole(cells.offsets[cell + ends - count]);
    if (std::cmp_less(end, at) || std::cmp_greater(end, indices)) {
      input.fail("cell {} ends at offset {}, which is not from {} to {}, so the file is damaged",
                 cell, end, at, indices);
    }
    nodes.clear();
    for (; std::cmp_less(at, end); ++at) {
      nodes.push_back(points.first +
                      builder.checked_index(whole(cells.connectivity[at]), points.count));
    }
    add_cell(input, builder, cell_type, nodes);
  }
}

void refuse_dataset(const Input& input, std::string_view kind) {
  input.fail("the VTK dataset is {}: a volume grid or a collection, not a surface; {}",
             excerpt(kind), extract_surface);
}

}  // namespace headrace::readers::vtk
