#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cells/values.hpp"

namespace headrace::cells {

/// Points and cells are numbered in 32 bits.
inline constexpr std::uint64_t most_cells = 4'000'000'000;

/// VTK numbers polydata's cells section by section in this order, through all the pieces. An
/// unstructured grid has only `cells`.
enum class Section : std::uint8_t { verts, lines, polys, strips, cells };

/// How the faces of a block's polyhedra are stored. A face stream is the number of faces, and then
/// for each face its number of points and those points.
struct Polyhedra {
  /// Face streams, and where each cell's ends. A cell that has none ends at -1.
  Values streams{}, stream_ends{};
  /// Or, from VTK 9.4 on: each cell's faces and where they end, and each face's points likewise.
  Values faces{}, face_ends{}, points{}, point_ends{};
  /// Or, in the legacy form, the face stream stands in place of the cell's nodes.
  bool replace_nodes = false;
};

/// Cells that a file stores together.
struct Block {
  /// How messages name the file.
  std::string source{};
  Section section = Section::cells;
  /// The mesh's number for the first cell. The others follow it.
  std::uint64_t first_cell = 0;
  /// The points that the block's nodes count from 0.
  std::uint64_t first_point = 0, point_count = 0;
  /// Where each cell's nodes end.
  Values ends{};
  Values nodes{};
  /// Each cell's nodes follow their count, as in the legacy form before version 5.
  bool has_counts = false;
  /// Empty in polydata.
  Values types{};
  Polyhedra polyhedra{};
  /// The name of its block in a multiblock dataset, or empty.
  std::string part{};

  std::uint64_t size() const { return ends.size(); }
};

struct StoredField {
  std::string name;
  /// 0 if the reader was not asked for the field, and has only noted its name.
  std::uint64_t components = 0;
  Values values{};

  /// Without its data.
  Field described() const;
  /// In new memory.
  Field copy() const;
};

using Fields = std::vector<StoredField>;

const StoredField* find_field(const Fields& fields, std::string_view name);

/// Points, cells of any types, and fields on them. The arrays may be still in their files.
struct CellMesh {
  /// How messages name the whole.
  std::string source{};
  /// Three coordinates for each.
  Values points{};
  /// In the order in which they are stored, which in polydata is not that of their numbers.
  std::vector<Block> blocks{};
  Fields cell_data{}, point_data{}, field_data{};
  /// The file has more that is passed over: strings, components' names or later time steps.
  bool has_unread = false;

  std::uint64_t point_count() const { return points.size() / 3; }
  std::uint64_t cell_count() const;
  /// In the order of their cells' numbers.
  std::vector<const Block*> numbered_blocks() const;
};

/// The field that flags the cells and points that another piece owns, or that are hidden.
inline constexpr std::string_view ghost_field = "vtkGhostType";
/// Duplicate or hidden.
inline constexpr int ghost_point_flags = 1 | 2;
/// Duplicate, refined or hidden. Other flags describe cells that count.
inline constexpr int ghost_cell_flags = 1 | 8 | 32;

enum class Numbering : std::uint8_t { by_section, by_mesh };

/// The meshes end to end. Points are not merged. It has the cell and point data that all of them
/// have, and the first field data of each name.
CellMesh joined(std::vector<CellMesh> meshes, Numbering numbering, std::string source);

/// The same mesh in memory of its own, so that its files may change.
CellMesh loaded(CellMesh mesh);

}  // namespace headrace::cells
