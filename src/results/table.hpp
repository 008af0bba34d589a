#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/moments.hpp"
#include "pipeline/permutation.hpp"
#include "results/rows.hpp"

namespace headrace::results {

/// Rows are stored, checked and read in chunks of so many. It is part of the store's format.
inline constexpr std::uint32_t chunk_rows = 1024;

/// Places in a table.
using Positions = std::span<const std::uint32_t>;

/// From a position in a table to the row's place in the file's order.
inline pipeline::Permutation shuffle_of(std::int64_t rows) { return {rows, Key(rows)}; }

/// One case's rows in shuffled order, so that any chunk is a random sample of them.
class Table {
 public:
  Table() = default;
  virtual ~Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  /// The rows at these positions, in new arrays. The names must be among `columns`.
  virtual Batch take(std::span<const std::string> names, Positions positions) const = 0;
  /// Of all the rows of one of `columns`.
  virtual std::vector<Moments> moments(const ColumnInfo& column) const = 0;
  /// The memory that it holds.
  virtual std::size_t bytes() const = 0;

  std::int64_t rows = 0;
  Layout layout{};
  /// All of them, the fields last.
  std::vector<ColumnInfo> columns{};
  cells::Fields field_data{};
};

/// The rows that a store would hold, made in memory.
std::unique_ptr<Table> make_table(const cells::CellMesh& mesh, At at, DType dtype,
                                  const std::optional<Shape>& body);

/// Copies `count` rows of `row_bytes` each, the i-th from `from(i)` to `to(i)`. The usual sizes get
/// loops of their own.
template <class From, class To>
void copy_rows(std::size_t count, std::size_t row_bytes, From from, To to) {
  const auto loop = [&](auto bytes) {
    for (std::size_t i = 0; i < count; ++i) std::memcpy(to(i, bytes), from(i, bytes), bytes);
  };
  if (row_bytes == 4) return loop(std::integral_constant<std::size_t, 4>());
  if (row_bytes == 8) return loop(std::integral_constant<std::size_t, 8>());
  if (row_bytes == 12) return loop(std::integral_constant<std::size_t, 12>());
  loop(row_bytes);
}

/// Copies the rows of `column` that `order` lists to `out`.
inline void gather(const Array& column, Positions order, void* out) {
  copy_rows(
      order.size(), column.shape()[1] * size_of(column.dtype()),
      [start = static_cast<const char*>(column.data()), order](std::size_t i, auto bytes) {
        return start + order[i] * bytes;
      },
      [out](std::size_t i, auto bytes) { return static_cast<char*>(out) + i * bytes; });
}

}  // namespace headrace::results
