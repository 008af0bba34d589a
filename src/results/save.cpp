#include "results/save.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/lazy.hpp"
#include "base/text.hpp"
#include "base/visit_dtype.hpp"
#include "cells/ghosts.hpp"
#include "cells/run.hpp"
#include "io/vtk_xml.hpp"
#include "results/geometry.hpp"

namespace headrace::results {
namespace {

using cells::CellMesh;
using cells::Run;

template <class T>
Field list_field(std::string name, Scalar type, std::vector<T> numbers) {
  const auto owner = std::make_shared<std::vector<T>>(std::move(numbers));
  return {std::move(name), type, std::ssize(*owner), 1, {owner, owner->data()}};
}

/// Cells as VTK's XML has them. Polyhedra are in the older layout, which every ParaView reads.
class CellLists {
 public:
  void add(const Run& run, std::size_t i) {
    const cells::Cell& cell = run[i];
    nodes_.insert(nodes_.end(), cell.nodes.begin(), cell.nodes.end());
    ends_.push_back(std::ssize(nodes_));
    types_.push_back(static_cast<std::uint8_t>(run.type_id(i)));
    if (cell.faces.empty()) return;
    std::int64_t count = 0;
    for (cells::Nodes rest = cell.faces; !rest.empty(); rest = rest.subspan(1 + rest[0])) ++count;
    streams_.push_back(count);
    streams_.insert(streams_.end(), cell.faces.begin(), cell.faces.end());
    stream_ends_.resize(size() - 1, -1);
    stream_ends_.push_back(std::ssize(streams_));
  }

  std::size_t size() const { return types_.size(); }

  std::vector<Field> arrays(bool has_types) && {
    std::vector<Field> all{list_field("connectivity", Scalar::i64, std::move(nodes_)),
                           list_field("offsets", Scalar::i64, std::move(ends_))};
    if (!streams_.empty()) {
      stream_ends_.resize(size(), -1);
      all.push_back(list_field("faces", Scalar::i64, std::move(streams_)));
      all.push_back(list_field("faceoffsets", Scalar::i64, std::move(stream_ends_)));
    }
    if (has_types) all.push_back(list_field("types", Scalar::u8, std::move(types_)));
    return all;
  }

 private:
  std::vector<std::int64_t> nodes_, ends_, streams_, stream_ends_;
  std::vector<std::uint8_t> types_;
};

/// Where polydata keeps the cell, or Section::cells if it cannot.
cells::Section polydata_section(const Run& run, std::size_t i) {
  using namespace cells::type_id;
  using cells::Section;
  if (run.block().section != Section::cells) return run.block().section;
  const int id = run.type_id(i);
  if (id == vertex || id == poly_vertex) return Section::verts;
  if (id == line || id == poly_line) return Section::lines;
  if (id == triangle || id == quad || id == polygon) return Section::polys;
  return id == strip ? Section::strips : Section::cells;
}

void add_cells(const CellMesh& mesh, bool is_polydata, io::VtkPiece& piece) {
  constexpr std::array<std::string_view, 5> tags{"Verts", "Lines", "Polys", "Strips", "Cells"};
  std::array<CellLists, tags.size()> lists;
  std::size_t last = 0;
  for (const cells::Block* block : mesh.numbered_blocks()) {
    for_each_run(mesh, *block, "writing", [&](const Run& run) {
      for (std::size_t i = 0; i < run.size(); ++i) {
        const auto section = static_cast<std::size_t>(is_polydata ? polydata_section(run, i)
                                                                  : cells::Section::cells);
        if (is_polydata && (section < last || tags[section] == "Cells")) {
          run.refuse(i, fmt::format("is a {}, which a .vtp cannot hold in that place; save as .vtu",
                                    run[i].type->name));
        }
        lists[last = section].add(run, i);
      }
    });
  }
  for (std::size_t i = 0; i < tags.size(); ++i) {
    if (is_polydata == (tags[i] == "Cells")) continue;
    piece.counts.emplace_back(tags[i], lists[i].size());
    piece.sections.emplace_back(tags[i], std::move(lists[i]).arrays(!is_polydata));
  }
}

/// A tuple for each cell or point, with NaN or 0 for those that are not rows. A ghost point has its
/// owner's.
Array spread(const Array& rows, const RowGeometry& geometry,
             const std::vector<cells::GhostPoint>& ghosts) {
  const std::size_t width = row_size(rows);
  const Array all(rows.dtype(), {std::ssize(geometry.is_row), static_cast<std::int64_t>(width)});
  visit_dtype(rows.dtype(), [&]<class T>(T) {
    const T* from = rows.values<T>().data();
    T* to = all.values<T>().data();
    for (const bool is_row : geometry.is_row) {
      to = is_row ? std::copy_n(std::exchange(from, from + width), width, to)
                  : std::fill_n(to, width, std::numeric_limits<T>::quiet_NaN());
    }
    const std::span<T> tuples = all.values<T>();
    for (const auto [ghost, owner] : ghosts)
      std::memmove(&tuples[ghost * width], &tuples[owner * width], width * sizeof(T));
  });
  return all;
}

std::vector<Field> fields_with(const CellMesh& mesh, At at, const Batch& added) {
  const auto count =
      static_cast<std::int64_t>(at == At::cells ? mesh.cell_count() : mesh.point_count());
  std::vector<Field> fields;
  for (const cells::StoredField& own : at == At::cells ? mesh.cell_data : mesh.point_data) {
    if (added.find(own.name) == nullptr) fields.push_back(own.copy());
  }
  const Lazy<RowGeometry> geometry;
  const auto rows = [&]() -> const RowGeometry& {
    return geometry.get([&] { return row_geometry(mesh, at, DType::float32); });
  };
  for (const auto& [name, array] : added) {
    if (name.empty()) fail("a field's name is empty, and ParaView would not show it");
    if (array.shape().empty() || row_size(array) == 0)
      fail("the field {} must have the shape (N) or (N, components)", excerpt(name));
    const std::int64_t given = array.shape()[0];
    if (given != count && given != rows().count) {
      fail("the field {} has {} tuples, and {} has {} {}", excerpt(name), given, mesh.source, count,
           name_of(at));
    }
    fields.push_back(field_of(
        name, given == count ? array
                             : spread(array, rows(),
                                      at == At::points ? ghost_points(mesh)
                                                       : std::vector<cells::GhostPoint>())));
  }
  return fields;
}

}  // namespace

void save_mesh(const CellMesh& mesh, const std::filesystem::path& path, const Batch& cell_data,
               const Batch& point_data) {
  const std::string extension = lower_case(path.extension().string());
  if (!is_one_of(extension, {".vtu", ".vtp"})) fail("'{}' must end in .vtu or .vtp", path.string());
  io::AtomicFile file(path);
  const bool is_polydata = extension == ".vtp";
  io::VtkPiece piece{is_polydata ? "PolyData" : "UnstructuredGrid",
                     {{"Points", mesh.point_count()}},
                     {{"PointData", fields_with(mesh, At::points, point_data)},
                      {"CellData", fields_with(mesh, At::cells, cell_data)},
                      {"Points", {cells::StoredField{"Points", 3, mesh.points}.copy()}}}};
  add_cells(mesh, is_polydata, piece);
  for (const cells::StoredField& field : mesh.field_data) piece.field_data.push_back(field.copy());
  write_vtk_xml(piece, file);
  file.commit();
}

}  // namespace headrace::results
