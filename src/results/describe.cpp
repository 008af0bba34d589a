#include <map>

#include <fmt/ranges.h>

#include "base/json.hpp"
#include "cells/run.hpp"
#include "headrace/results.hpp"
#include "readers/read.hpp"
#include "readers/vtk/dataset.hpp"

namespace headrace {
namespace {

std::vector<Field> described(const cells::Fields& fields) {
  std::vector<Field> all;
  all.reserve(fields.size());
  for (const cells::StoredField& field : fields) all.push_back(field.described());
  return all;
}

OrderedJson json_of(const std::vector<Field>& fields) {
  OrderedJson all = OrderedJson::object();
  for (const Field& field : fields) {
    all[field.name] = {{"dtype", name_of(field.type)}, {"shape", {field.tuples, field.components}}};
  }
  return all;
}

}  // namespace

std::optional<ResultInfo> describe_result(const std::filesystem::path& path) {
  namespace vtk = readers::vtk;
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable) || !readers::is_vtk_file(path))
    return std::nullopt;
  ResultInfo info;
  const vtk::ReadOptions everything;
  const vtk::DocumentPtr document = vtk::open_document(path);
  std::vector<cells::CellMesh> meshes;
  for (const vtk::Leaf& leaf : leaves_of(document, everything)) {
    if (!leaf.path.empty()) info.blocks.push_back(fmt::to_string(fmt::join(leaf.path, "/")));
    meshes.push_back(leaf.read());
  }
  const cells::CellMesh mesh =
      joined(std::move(meshes), cells::Numbering::by_mesh, document->source);
  std::map<const cells::CellType*, std::int64_t> counts;
  std::int64_t ghosts = 0;
  for_each_run(mesh, "counting", [&](const cells::Run& run) {
    for (std::size_t i = 0; i < run.size(); ++i) ++(run.is_ghost(i) ? ghosts : counts[run[i].type]);
  });
  for (const auto& [type, count] : counts) {
    info.cells.emplace_back(type->name, count);
    info.dimension = std::max(info.dimension, type->dimension);
  }
  if (ghosts > 0) info.cells.emplace_back("ghost", ghosts);
  info.points = static_cast<std::int64_t>(mesh.point_count());
  info.cell_data = described(mesh.cell_data);
  info.point_data = described(mesh.point_data);
  info.field_data = described(mesh.field_data);
  return info;
}

std::string to_json(const ResultInfo& info, const std::optional<MeshInfo>& surface) {
  OrderedJson all = surface ? OrderedJson::parse(to_json(*surface)) : OrderedJson::object();
  all["points"] = info.points;
  all["cells"] = OrderedJson::object();
  for (const auto& [type, count] : info.cells) all["cells"][type] = count;
  all["blocks"] = info.blocks;
  all["cell_data"] = json_of(info.cell_data);
  all["point_data"] = json_of(info.point_data);
  all["field_data"] = json_of(info.field_data);
  return json_line(all);
}

}  // namespace headrace
