#include <memory>

#include <fmt/ranges.h>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"

namespace headrace::cli {
namespace {

struct InfoRequest {
  std::string input;
  bool json = false;
  MeshOptions mesh;
};

/// A name and its values, one to a line.
std::string field(std::string_view name, const std::vector<std::string>& values) {
  if (values.empty()) return field(name, {"none"});
  std::string lines;
  for (const std::string& value : values) {
    lines += fmt::format("{:11}{}\n", lines.empty() ? name : "", printable(value));
  }
  return lines;
}

std::string measure_field(std::string_view name, std::optional<double> value) {
  return field(name, {value ? fmt::format("{:.7g}", *value) : "none"});
}

std::string range_text(std::string_view name, double low, double high) {
  return fmt::format("{} from {:.7g} to {:.7g}", name, low + 0.0, high + 0.0);
}

std::string bounds_field(const Bounds& bounds, int dims) {
  std::vector<std::string> lines(dims);
  for (int axis = 0; axis < dims; ++axis) {
    lines[axis] = range_text({&"xyz"[axis], 1}, bounds.low[axis], bounds.high[axis]);
  }
  return field("bounds", lines);
}

std::string group_text(const Parameterization::Group& group) {
  const std::string names = fmt::to_string(fmt::join(group.names, ", "));
  const std::vector<double>& values = *group.values;
  if (group.is_range) return range_text(names, values[0], values[1]);
  if (group.rows() == 1) return fmt::format("{} = {:.7g}", names, fmt::join(values, ", "));
  return fmt::format("{} from a table of {} rows", names, group.rows());
}

std::string to_text(const ShapeInfo& info) {
  std::vector<std::string> parameters;
  for (const auto& group : info.parameters.groups()) parameters.push_back(group_text(group));
  return field("dims", {fmt::to_string(info.dims)}) + measure_field("area", info.area) +
         measure_field("volume", info.volume) + bounds_field(info.bounds, info.dims) +
         field("parts", info.parts) + field("parameters", parameters);
}

std::string to_text(const MeshInfo& info) {
  std::vector<std::string> repairs;
  repairs.reserve(info.repairs.size());
  for (const Repair& repair : info.repairs) {
    repairs.push_back(fmt::format("{}: {}", repair.kind, repair.count));
  }
  return field("triangles", {fmt::to_string(info.triangles)}) +
         field("vertices", {fmt::to_string(info.vertices)}) + measure_field("area", info.area) +
         measure_field("volume", info.volume) + field("closed", {info.closed ? "yes" : "no"}) +
         bounds_field(info.bounds, 3) + field("parts", info.parts) + field("repairs", repairs);
}

std::string fields_text(std::string_view name, const std::vector<Field>& fields) {
  std::vector<std::string> lines;
  lines.reserve(fields.size());
  for (const Field& each : fields) {
    lines.push_back(fmt::format("{}: {} ({}, {})", each.name, name_of(each.type), each.tuples,
                                each.components));
  }
  return field(name, lines);
}

std::string to_text(const ResultInfo& info) {
  std::vector<std::string> cells;
  std::int64_t total = 0;
  for (const auto& [type, count] : info.cells) {
    cells.push_back(fmt::format("{}: {}", type, count));
    total += count;
  }
  cells.insert(cells.begin(), fmt::to_string(total));
  return field("points", {fmt::to_string(info.points)}) + field("cells", cells) +
         (info.blocks.empty() ? "" : field("blocks", info.blocks)) +
         fields_text("cell data", info.cell_data) + fields_text("point data", info.point_data) +
         fields_text("field data", info.field_data);
}

Status run_info(const InfoRequest& request) {
  ProgressBar bar(std::filesystem::path(request.input).filename().string());
  const Watcher watcher(std::bind_front(&ProgressBar::update, &bar));
  const auto text_of = [&](const auto& info) {
    return request.json ? to_json(info) + '\n' : to_text(info);
  };
  if (const auto result =
          is_shape_file(request.input) ? std::nullopt : describe_result(request.input)) {
    // Lines and points have no surface, but a file without fields is taken for a mesh that lacks
    // one.
    const bool has_fields = !result->cell_data.empty() || !result->point_data.empty();
    const std::optional<Mesh> mesh = result->dimension < 2 && has_fields
                                         ? std::nullopt
                                         : load_input(request.input, request.mesh).mesh;
    const auto surface = mesh ? std::optional(mesh->info()) : std::nullopt;
    print_result(request.json ? to_json(*result, surface) + '\n'
                              : (surface ? to_text(*surface) : "") + to_text(*result));
    return Status::success;
  }
  const Input input = load_input(request.input, request.mesh);
  print_result(input.mesh ? text_of(input.mesh->info()) : text_of(describe(input.shape)));
  return Status::success;
}

}  // namespace

Action define_info(CLI::App& command) {
  const auto request = std::make_shared<InfoRequest>();
  command.description("Describe a mesh, a shape or a result: its size, parts and fields.");
  command.add_option("FILE", request->input, "A mesh, a shape in YAML, or a result")
      ->option_text(" ")
      ->required();
  command.add_flag("--json", request->json, "Print one JSON object, for scripts");
  add_mesh_options(command, request->mesh);
  command.footer(R"(Examples:
  headrace info pump.stl
  headrace info heat_sink.yaml
  headrace info pump.stl --json | jq .volume)");
  return [request] { return run_info(*request); };
}

}  // namespace headrace::cli
