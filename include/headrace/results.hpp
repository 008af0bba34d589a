#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/field.hpp"
#include "headrace/geometry_source.hpp"
#include "headrace/graphs.hpp"
#include "headrace/mesh.hpp"
#include "headrace/source.hpp"

// Simulation results as training rows, as docs/results.md describes them.

namespace headrace {

/// Whether a row is a cell or a point.
enum class At : std::uint8_t { cells, points };

std::string_view name_of(At at);
/// Throws InvalidInput for any other name than "cells" and "points".
At parse_at(std::string_view name);

/// A field to read, and the name to give it.
struct FieldChoice {
  std::string name;
  /// Its name in the file.
  std::string stored = name;
};

struct ResultOptions {
  /// All by default. Field data is read whether it is chosen or not.
  std::optional<std::vector<FieldChoice>> fields{};
  /// A name or a glob pattern that chooses blocks of a multiblock dataset; all if empty.
  std::string block{};
};

struct RowOptions {
  At at = At::cells;
  /// A shape, or the name or pattern of a mesh or a shape file beside the result.
  std::optional<ShapeOrPath> distance_to{};
  DType dtype = DType::float32;
  /// Is told of repairs to that mesh.
  WarningHandler on_warning{};
};

/// The bytes of a .vtu, a .vtp or a legacy .vtk.
struct ResultBytes {
  std::string_view bytes;
  /// For one block of several: the names of the blocks that it is in, and then its own.
  std::vector<std::string> path{};
};

/// A mesh with fields on it, in memory. It is immutable, cheap to copy and safe to share.
class Result {
 public:
  /// Throws FileError if a file cannot be read, and InvalidInput if it is malformed, lacks a field,
  /// or has chosen blocks of different dimensions.
  static Result from_file(const std::filesystem::path& path, const ResultOptions& options = {});
  static Result from_bytes(const std::vector<ResultBytes>& blocks,
                           const ResultOptions& options = {});

  /// These count ghosts too, as the fields' tuples do.
  std::int64_t cell_count() const;
  std::int64_t point_count() const;
  /// Copies, in the file's order and types.
  std::vector<Field> cell_data() const;
  std::vector<Field> point_data() const;
  std::vector<Field> field_data() const;

  /// Columns of shape (N, components), in the file's order.
  Batch rows(const RowOptions& options = {}) const;
  /// The cells' edges, each once and both ways: int64 of shape (2, E), sorted.
  Array edges() const;

  /// Writes the mesh and its fields as .vtu or .vtp, with these added. Each has a tuple for every
  /// cell or point, or one for every row. The file appears whole or not at all.
  void save(const std::filesystem::path& path, const Batch& cell_data = {},
            const Batch& point_data = {}) const;

  /// For the library's own use.
  struct Data;

 private:
  explicit Result(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

struct ResultInfo {
  std::int64_t points = 0;
  /// The highest of any cell, or -1 if there is none.
  int dimension = -1;
  /// How many there are of each type, with ghosts counted as a type of their own.
  std::vector<std::pair<std::string, std::int64_t>> cells{};
  /// The paths of a multiblock dataset's blocks.
  std::vector<std::string> blocks{};
  /// Without their data. They are those that all blocks have.
  std::vector<Field> cell_data{}, point_data{}, field_data{};
};

/// Absent if the file is a mesh of some other format than VTK's. No field is decoded.
std::optional<ResultInfo> describe_result(const std::filesystem::path& path);

/// The text that `headrace info --json` prints. `surface` describes the same file as a mesh.
std::string to_json(const ResultInfo& info, const std::optional<MeshInfo>& surface);

struct PrepareOptions {
  ResultOptions read{};
  RowOptions rows{};
  /// As for find_shard. Rank r prepares every world_size-th case, from the r-th on.
  std::optional<int> rank{}, world_size{};
};

/// Counts of this rank's cases.
struct PrepareReport {
  std::int64_t written = 0;
  std::int64_t already_there = 0;
};

/// Shuffles the rows of each result into a Zarr store. `results` are paths or glob patterns. A case
/// that is there already is made again if its files or the options have changed. Throws
/// InvalidInput if the folder holds anything else, or finished cases that are not among these.
PrepareReport prepare(const std::vector<std::filesystem::path>& results,
                      const std::filesystem::path& store, const PrepareOptions& options = {});

struct ResultSourceOptions {
  /// Absent for all rows, in the file's order.
  std::optional<std::int64_t> num_points = 8192;
  /// All those of the cells or points by default. Field data comes only if it is named.
  std::optional<std::vector<FieldChoice>> fields{};
  /// Draws rows in proportion to their size, with repeats.
  bool weighted = false;
  AxisRanges bounds{};
  /// By default a store's own, or float32.
  std::optional<DType> dtype{};
  // These are for files. A store has them built in.
  std::optional<At> at{};
  std::optional<ShapeOrPath> distance_to{};
  std::string block{};
  /// What cases may keep in memory: the rows of files, and which rows bounds and weights choose.
  std::int64_t cache_bytes = std::int64_t{1} << 30;
};

/// An item for each case of one store, or for each file that the paths or patterns name. Both give
/// the same bits.
Source result_source(const std::vector<std::filesystem::path>& results,
                     ResultSourceOptions options = {});

/// A graph of each file's points and edges, as graphs.hpp describes it.
Source mesh_graphs(const std::vector<std::filesystem::path>& results,
                   MeshGraphOptions options = {});

}  // namespace headrace
