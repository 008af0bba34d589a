// Points as a .vtp.

#include <numeric>

#include "io/table.hpp"
#include "io/vtk_xml.hpp"

namespace headrace::io {
namespace {

/// A cell for each point, without which ParaView draws nothing.
template <class Index>
std::vector<Field> vertex_cells(std::size_t rows) {
  std::vector<Field> cells;
  for (const Index first : {0, 1}) {
    const Array numbers(dtype_of<Index>(), {static_cast<std::int64_t>(rows)});
    std::iota(numbers.values<Index>().begin(), numbers.values<Index>().end(), first);
    cells.push_back(field_of(first == 0 ? "connectivity" : "offsets", numbers));
  }
  return cells;
}

}  // namespace

void write_vtp(const Batch& columns, AtomicFile& file) {
  const std::size_t rows = row_count(columns);
  std::vector<Field> point_data;
  for (const auto& [name, array] : columns) {
    if (!is_coordinate(name)) point_data.push_back(field_of(name, array));
  }
  write_vtk_xml({"PolyData",
                 {{"Points", rows}, {"Verts", rows}, {"Lines", 0}, {"Strips", 0}, {"Polys", 0}},
                 {{"PointData", point_data},
                  {"Points", {field_of("Points", positions_of(columns))}},
                  {"Verts", rows < INT32_MAX ? vertex_cells<std::int32_t>(rows)
                                             : vertex_cells<std::int64_t>(rows)}}},
                file);
}

}  // namespace headrace::io
