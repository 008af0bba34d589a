#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/field.hpp"
#include "io/atomic_file.hpp"

namespace headrace::io {

/// A VTK dataset of one piece.
struct VtkPiece {
  /// "PolyData" or "UnstructuredGrid".
  std::string_view kind;
  /// Such as that of "Points".
  std::vector<std::pair<std::string_view, std::uint64_t>> counts{};
  /// Elements such as "PointData", and their arrays.
  std::vector<std::pair<std::string_view, std::vector<Field>>> sections{};
  std::vector<Field> field_data{};
};

/// Throws InvalidInput for a name that XML cannot hold.
void write_vtk_xml(const VtkPiece& piece, AtomicFile& file);

}  // namespace headrace::io
