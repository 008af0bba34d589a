#pragma once

#include <cstdint>
#include <string_view>

#include "readers/builder.hpp"
#include "readers/scalar.hpp"

// What the legacy and XML forms of VTK share.

namespace headrace::readers::vtk {

/// VTK numbers polydata's cells section by section in this order, through all the pieces. An
/// unstructured grid has only `cells`.
enum class Section : std::uint8_t { verts, lines, polys, strips, cells };

struct Cells {
  /// Where each cell's indices end.
  Numbers offsets{};
  Numbers connectivity{};
  /// Each cell's type, in an unstructured grid.
  Numbers types{};
  /// Whether `offsets` has an extra 0 in front, as from version 5 of the legacy form.
  bool has_leading_zero = false;

  std::size_t count() const { return offsets.size() - (has_leading_zero ? 1 : 0); }
};

/// The vertices of one piece, which its cells count from 0.
struct PointRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

PointRange add_points(Builder& builder, const Numbers& coordinates);

/// Adds the cells that are surfaces, passes over points and lines, and refuses solid cells.
void add_cells(const Input& input, Builder& builder, PointRange points, Section section,
               const Cells& cells);

/// Counts a section of verts or lines, which take cell ids too.
void skip_cells(Builder& builder, Section section, std::uint64_t count);

[[noreturn]] void refuse_dataset(const Input& input, std::string_view kind);

}  // namespace headrace::readers::vtk
