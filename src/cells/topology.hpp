#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "cells/run.hpp"

// The faces, triangles and edges of one cell, whose form must be known.

namespace headrace::cells {

/// Lists the faces of 3-D cells. It keeps its memory from one cell to the next.
class FaceLister {
 public:
  /// The faces as 2-D cells, which last until the next call. They all look outward, or in an
  /// inside-out cell all inward. VTK does not ask that of a polyhedron's, so some may be turned.
  std::span<const Cell> operator()(const Cell& solid);

 private:
  void wind_alike();

  std::vector<Cell> faces_;
  std::vector<std::uint32_t> nodes_;
};

/// A 2-D cell's corners in order, if it is a polygon of either form. `scratch` may hold them.
Nodes outline_of(const Cell& polygon, std::vector<std::uint32_t>& scratch);

inline bool is_polygon(const Cell& cell) {
  return cell.type->form == Form::polygon || cell.type->form == Form::quadratic_polygon;
}

/// Visits the triangles of a strip or a patch, which are wound alike.
template <class Visit>
void for_each_triangle(const Cell& cell, const Visit& visit) {
  const Nodes nodes = cell.nodes;
  if (cell.type->form == Form::strip) {
    for (std::size_t i = 2; i < nodes.size(); ++i)
      visit(nodes[i - 2 + i % 2], nodes[i - 1 - i % 2], nodes[i]);
  }
  for_each_word(cell.type->parts, [&](std::string_view word) {
    visit(nodes[word[0] - 'a'], nodes[word[1] - 'a'], nodes[word[2] - 'a']);
  });
}

/// Visits the straight edges of a cell of 1 or 2 dimensions. A quadratic edge is two of them.
void for_each_edge(const Cell& cell, FunctionRef<void(std::uint32_t, std::uint32_t)> visit);

}  // namespace headrace::cells
