#include "cells/cell_types.hpp"

#include <array>

namespace headrace::cells {
namespace {

namespace table {

using enum Form;

constexpr CellType types[] = {
    {0, "empty cell", -1, 0, vertices},
    {1, "vertex", 0, 0, vertices},
    {2, "poly-vertex", 0, 0, vertices},
    {3, "line", 1, 0, polyline},
    {4, "poly-line", 1, 0, polyline},
    {5, "triangle", 2, 0, polygon},
    {6, "triangle strip", 2, 0, strip},
    {7, "polygon", 2, 0, polygon},
    {8, "pixel", 2, 4, patch, "abd adc", "abdc"},
    {9, "quad", 2, 0, polygon},
    {10, "tetrahedron", 3, 4, solid, "abd bcd cad acb"},
    {11, "voxel", 3, 8, solid, "caeg bdhf abfe dcgh bacd efhg"},
    {12, "hexahedron", 3, 8, solid, hexahedron_faces},
    {13, "wedge", 3, 6, solid, "acb def abed bcfe cadf"},
    {14, "pyramid", 3, 5, solid, "adcb abe bce cde dae"},
    {15, "pentagonal prism", 3, 10, solid, "aedcb fghij abgf bchg cdih deji eafj"},
    {16, "hexagonal prism", 3, 12, solid, "afedcb ghijkl abhg bcih cdji dekj eflk fagl"},
    {21, "quadratic edge", 1, 0, curve},
    {22, "quadratic triangle", 2, 6, patch, "adf dbe fec def", "adbecf"},
    {23, "quadratic quad", 2, 8, patch, "aeh bfe cgf dhg efg egh", "aebfcgdh"},
    {24, "quadratic tetrahedron", 3, 10, solid, "abdeih bcdfji cadghj acbgfe"},
    {25, "quadratic hexahedron", 3, 20, solid,
     "aehdqptl bcgfjsnr abfeirmq dhgctosk adcblkji efghmnop"},
    {26, "quadratic wedge", 3, 15, solid, "acbihg defjkl abedgnjm bcfehokn cadfimlo"},
    {27, "quadratic pyramid", 3, 13, solid, "adcbihgf abefkj bceglk cdehml daeijm"},
    {28, "biquadratic quad", 2, 9, patch, "aei ebi bfi fci cgi gdi dhi hai", "aebfcgdh"},
    {29, "triquadratic hexahedron", 3, 27, solid,
     "aehdqptlu bcgfjsnrv abfeirmqw dhgctoskx adcblkjiy efghmnopz"},
    {30, "quadratic-linear quad", 2, 6, patch, "aef afd ebc ecf", "aebcfd"},
    {31, "quadratic-linear wedge", 3, 12, solid, "acbihg defjkl abedgj bcfehk cadfil"},
    {32, "biquadratic-quadratic wedge", 3, 18, solid,
     "acbihg defjkl abedgnjmp bcfehoknq cadfimlor"},
    {33, "biquadratic-quadratic hexahedron", 3, 24, solid,
     "aehdqptlu bcgfjsnrv abfeirmqw dhgctoskx adcblkji efghmnop"},
    {34, "biquadratic triangle", 2, 7, patch, "adg dbg beg ecg cfg fag", "adbecf"},
    {35, "cubic line", 1, 0, curve},
    {36, "quadratic polygon", 2, 0, quadratic_polygon},
    {37, "triquadratic pyramid", 3, 19, solid, "adcbihgfn abefkjo bceglkp cdehmlq daeijmr"},
    {41, "convex point set", 3, 0, unknown},
    {42, "polyhedron", 3, 0, polyhedron},
    {68, "Lagrange curve", 1, 0, curve},
    {69, "Lagrange triangle", 2, 0, unknown},
    {70, "Lagrange quad", 2, 0, unknown},
    {71, "Lagrange tetrahedron", 3, 0, unknown},
    {72, "Lagrange hexahedron", 3, 0, unknown},
    {73, "Lagrange wedge", 3, 0, unknown},
    {74, "Lagrange pyramid", 3, 0, unknown},
    {75, "Bezier curve", 1, 0, unknown},
    {76, "Bezier triangle", 2, 0, unknown},
    {77, "Bezier quad", 2, 0, unknown},
    {78, "Bezier tetrahedron", 3, 0, unknown},
    {79, "Bezier hexahedron", 3, 0, unknown},
    {80, "Bezier wedge", 3, 0, unknown},
    {81, "Bezier pyramid", 3, 0, unknown},
};

}  // namespace table

constexpr std::array<const CellType*, 256> types_by_id = [] {
  std::array<const CellType*, 256> types{};
  for (const CellType& type : table::types) types[type.id] = &type;
  return types;
}();

/// Lagrange types, and classic ones whose nodes come in the same order. That of the Lagrange
/// hexahedron of order 2 differs between versions of VTK.
constexpr std::array<std::array<std::size_t, 3>, 10> twins{{{69, 3, 5},
                                                            {69, 6, 22},
                                                            {69, 7, 34},
                                                            {70, 4, 9},
                                                            {70, 9, 28},
                                                            {71, 4, 10},
                                                            {71, 10, 24},
                                                            {72, 8, 12},
                                                            {73, 6, 13},
                                                            {73, 18, 32}}};

const CellType* type_numbered(std::int64_t id) {
  return id >= 0 && id < std::ssize(types_by_id) ? types_by_id[id] : nullptr;
}

}  // namespace

const CellType* find_type(std::int64_t id, std::size_t nodes) {
  const CellType* const type = type_numbered(id);
  if (type == nullptr || type->form != Form::unknown) return type;
  for (const auto [lagrange, count, twin] : twins) {
    if (lagrange == static_cast<std::size_t>(id) && count == nodes) return types_by_id[twin];
  }
  return type;
}

int dimension_of(std::int64_t id) {
  const CellType* const type = type_numbered(id);
  return type != nullptr ? type->dimension : -1;
}

const CellType& face_type(const CellType& solid, std::size_t face, std::size_t nodes) {
  constexpr int hexagonal_prism = 16, quadratic_linear_wedge = 31;
  if (solid.id <= hexagonal_prism) return *types_by_id[type_id::polygon];
  if (solid.id == quadratic_linear_wedge && face >= 2) return *types_by_id[30];
  constexpr std::array by_nodes{22, 34, 23, 28};
  return *types_by_id[by_nodes[nodes - 6]];
}

}  // namespace headrace::cells
