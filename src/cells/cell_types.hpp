#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// VTK's cell types, and the order of their nodes. Nodes are spelled as letters, with 'a' for node
// 0.

namespace headrace::cells {

/// VTK's numbers for the types that the code names.
namespace type_id {
inline constexpr int empty = 0, vertex = 1, poly_vertex = 2, line = 3, poly_line = 4, triangle = 5,
                     strip = 6, polygon = 7, quad = 9, tetrahedron = 10, hexahedron = 12,
                     polyhedron = 42;
}

/// How a cell's nodes make its shape.
enum class Form : std::uint8_t {
  vertices,
  /// A line through the nodes in order.
  polyline,
  /// A line from the first node through the third and later ones to the second.
  curve,
  /// The nodes go round it.
  polygon,
  /// The corners go round it, and then the middles of its sides.
  quadratic_polygon,
  strip,
  /// `parts` has the corners of its triangles, and `rim` the nodes round it.
  patch,
  /// `parts` has its faces, which look outward.
  solid,
  polyhedron,
  /// Its dimension is known, and no more.
  unknown,
};

struct CellType {
  int id;
  std::string_view name;
  int dimension;
  /// 0 if a cell may have any number.
  int nodes;
  Form form;
  /// Words of nodes.
  std::string_view parts{};
  std::string_view rim{};
};

/// Null for a type that is not known. A Lagrange cell of order 1 or 2 gives its classic twin.
const CellType* find_type(std::int64_t id, std::size_t nodes);

/// -1 for an empty cell, and for a type that is not known.
int dimension_of(std::int64_t id);

/// The type of the face of `solid` that has this number, and so many nodes.
const CellType& face_type(const CellType& solid, std::size_t face, std::size_t nodes);

inline constexpr std::string_view hexahedron_faces = "aehd bcgf abfe dhgc adcb efgh";

/// Calls `visit` with each word of `parts`.
template <class Visit>
constexpr void for_each_word(std::string_view parts, const Visit& visit) {
  for (std::size_t start = 0, end = 0; start < parts.size(); start = ++end) {
    while (end < parts.size() && parts[end] != ' ') ++end;
    visit(parts.substr(start, end - start));
  }
}

}  // namespace headrace::cells
