#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cells/edges.hpp"
#include "cells/run.hpp"
#include "headrace/results.hpp"
#include "headrace/shape_file.hpp"
#include "results/case_files.hpp"
#include "results/open.hpp"
#include "results/rows.hpp"
#include "results/save.hpp"

namespace headrace {

struct Result::Data {
  Data(cells::CellMesh stored, const ResultOptions& options, std::filesystem::path from)
      : mesh(loaded(std::move(stored))),
        path(std::move(from)),
        is_whole(!options.fields && !mesh.has_unread),
        shows_ghosts(!options.fields || std::ranges::count(*options.fields, cells::ghost_field,
                                                           &FieldChoice::name) > 0) {
    // Decoding a run checks it.
    parallel_runs(mesh, "checking", [](const cells::Run&) {});
  }

  std::vector<Field> copies_of(const cells::Fields& fields) const {
    std::vector<Field> copies;
    for (const cells::StoredField& field : fields) {
      if (shows_ghosts || field.name != cells::ghost_field) copies.push_back(field.copy());
    }
    return copies;
  }

  cells::CellMesh mesh;
  /// Of the file, or of a name in the working folder if there is none.
  std::filesystem::path path;
  /// It has all the file's arrays.
  bool is_whole;
  bool shows_ghosts;
};

std::string_view name_of(At at) { return at == At::cells ? "cells" : "points"; }

At parse_at(std::string_view name) {
  if (name != "cells" && name != "points")
    fail("at is {}; it must be 'cells' or 'points'", excerpt(name));
  return name == "cells" ? At::cells : At::points;
}

Result Result::from_file(const std::filesystem::path& path, const ResultOptions& options) {
  cells::CellMesh mesh = results::open_result(path, options);
  return Result(
      std::make_shared<const Data>(std::move(mesh), options, std::filesystem::absolute(path)));
}

Result Result::from_bytes(const std::vector<ResultBytes>& blocks, const ResultOptions& options) {
  return Result(std::make_shared<const Data>(results::open_result(blocks, options), options,
                                             std::filesystem::current_path() / ""));
}

std::int64_t Result::cell_count() const {
  return static_cast<std::int64_t>(data_->mesh.cell_count());
}
std::int64_t Result::point_count() const {
  return static_cast<std::int64_t>(data_->mesh.point_count());
}
std::vector<Field> Result::cell_data() const { return data_->copies_of(data_->mesh.cell_data); }
std::vector<Field> Result::point_data() const { return data_->copies_of(data_->mesh.point_data); }
std::vector<Field> Result::field_data() const { return data_->copies_of(data_->mesh.field_data); }

Batch Result::rows(const RowOptions& options) const {
  Batch columns;
  const std::optional<Shape> body =
      results::Bodies(options.distance_to).beside(data_->path, options.on_warning);
  results::make_rows(
      data_->mesh, options.at, options.dtype, body,
      [&](const std::string& name, const Array& column) { columns.set(name, column); });
  return columns;
}

Array Result::edges() const { return edges_of(data_->mesh); }

void Result::save(const std::filesystem::path& path, const Batch& cell_data,
                  const Batch& point_data) const {
  const std::vector<std::filesystem::path> inputs = input_files(data_->path);
  const auto is_target = [&](const std::filesystem::path& input) {
    std::error_code absent;
    return std::filesystem::equivalent(path, input, absent);
  };
  if ((!data_->is_whole || inputs.size() > 1) && std::ranges::any_of(inputs, is_target)) {
    fail("saving over '{}' would lose some of what {} holds; choose another name", path.string(),
         data_->mesh.source);
  }
  results::save_mesh(data_->mesh, path, cell_data, point_data);
}

}  // namespace headrace
