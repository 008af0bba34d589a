#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "base/memory.hpp"
#include "cells/cell_mesh.hpp"
#include "cells/cell_types.hpp"

namespace headrace::cells {

/// Points of the mesh, by their numbers.
using Nodes = std::span<const std::uint32_t>;

struct Cell {
  const CellType* type;
  Nodes nodes;
  /// For each face of a polyhedron, its number of points and those points.
  Nodes faces{};
};

/// A few thousand consecutive cells of one block, decoded and checked. This is how cells are read,
/// so that a mesh's connectivity need never be in memory whole.
class Run {
 public:
  static constexpr std::size_t most_size = 8192;

  /// The cells of `block` from its `first` on. Throws InvalidInput if they are malformed.
  Run(const CellMesh& mesh, const Block& block, std::uint64_t first);

  const Block& block() const { return block_; }
  std::size_t size() const { return cells_.size(); }
  const Cell& operator[](std::size_t i) const { return cells_[i]; }
  /// The mesh's number for the cell.
  std::uint64_t number(std::size_t i) const { return block_.first_cell + first_ + i; }
  /// VTK's number for its type, as the file has it.
  int type_id(std::size_t i) const { return static_cast<int>(ids_[i]); }
  bool is_ghost(std::size_t i) const {
    return !ghosts_.empty() && (ghosts_[i] & ghost_cell_flags) != 0;
  }

  /// Throws InvalidInput, naming the file and the cell. `fault` follows "cell 7".
  [[noreturn]] void refuse(std::size_t i, std::string_view fault) const;
  /// Refuses a cell whose shape is not known.
  void require_known(std::size_t i) const;

 private:
  using Integers = std::span<const std::int64_t>;

  std::vector<std::int64_t> read_ends(const Values& ends, std::uint64_t first, std::size_t count,
                                      std::uint64_t limit, std::string_view what) const;
  void read_cells();
  void read_polyhedra(Integers ends, Integers nodes);
  void read_streams();
  void read_face_lists();
  void add_stream(std::size_t i, Integers stream);
  void add_face(std::size_t i, Integers points);
  [[noreturn]] void refuse_node(std::size_t i, std::int64_t node) const;

  const Block& block_;
  std::uint64_t first_;
  Buffer<Cell> cells_;
  std::vector<std::int64_t> ids_, ghosts_;
  Buffer<std::uint32_t> nodes_;
  std::vector<std::uint32_t> faces_;
  /// Where each cell's entries of `faces_` end.
  std::vector<std::size_t> face_ends_;
};

/// Visits all runs in turn, block by block as they are stored.
void for_each_run(const CellMesh& mesh, std::string_view stage,
                  FunctionRef<void(const Run&)> visit);
/// The same for one block.
void for_each_run(const CellMesh& mesh, const Block& block, std::string_view stage,
                  FunctionRef<void(const Run&)> visit);
/// Visits all runs, on all threads.
void parallel_runs(const CellMesh& mesh, std::string_view stage,
                   FunctionRef<void(const Run&)> visit);

/// The highest dimension of any cell, or -1 if there is none.
int dimension_of(const CellMesh& mesh);

}  // namespace headrace::cells
