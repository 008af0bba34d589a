#pragma once

#include <cstdint>
#include <string_view>

#include "readers/builder.hpp"
#include "readers/scalar.hpp"

// What the legacy and XML forms of VTK share.

namespace headrace::mesh::vtk {

inline constexpr std::int64_t strip_type = 6;
inline constexpr std::int64_t polygon_type = 7;

struct Cells {
  /// Where each cell's indices end. A leading 0 is passed over.
  Numbers offsets{};
  Numbers connectivity{};
  /// Each cell's type, in an unstructured grid.
  Numbers types{};
};

/// The vertices of one piece, which its cells count from 0.
struct Piece {
  std::size_t first = 0;
  std::size_t count = 0;
};

Piece add_points(Builder& builder, const Numbers& coordinates);

/// Adds the cells that are surfaces, passes over points and lines, and refuses solid ones. They
/// are all of `type`, if one is given.
void add_cells(const Input& input, Builder& builder, Piece piece, const Cells& cells,
               std::optional<std::int64_t> type);

[[noreturn]] void refuse_dataset(const Input& input, std::string_view kind);

}  // namespace headrace::mesh::vtk
