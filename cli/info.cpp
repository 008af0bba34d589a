#include <memory>

#include <fmt/format.h>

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

std::string to_text(const MeshInfo& info) {
  std::vector<std::string> bounds(3);
  for (int axis = 0; axis < 3; ++axis) {
    bounds[axis] = fmt::format("{} from {:.7g} to {:.7g}", "xyz"[axis], info.bounds.low[axis],
                               info.bounds.high[axis]);
  }
  std::vector<std::string> repairs;
  repairs.reserve(info.repairs.size());
  for (const Repair& repair : info.repairs) {
    repairs.push_back(fmt::format("{}: {}", repair.kind, repair.count));
  }
  return field("triangles", {fmt::to_string(info.triangles)}) +
         field("vertices", {fmt::to_string(info.vertices)}) +
         field("area", {fmt::format("{:.7g}", info.area)}) +
         field("volume", {info.volume ? fmt::format("{:.7g}", *info.volume) : "none"}) +
         field("closed", {info.closed ? "yes" : "no"}) + field("bounds", bounds) +
         field("parts", info.parts) + field("repairs", repairs);
}

Status run_info(const InfoRequest& request) {
  ProgressBar bar(std::filesystem::path(request.input).filename().string());
  const Watcher watcher(std::bind_front(&ProgressBar::update, &bar));
  const MeshInfo info = load_input(request.input, request.mesh).info;
  print_result(request.json ? to_json(info) + '\n' : to_text(info));
  return Status::success;
}

}  // namespace

Action define_info(CLI::App& command) {
  const auto request = std::make_shared<InfoRequest>();
  command.description("Describe a mesh: its size, area, volume, parts and repairs.");
  command.add_option("FILE", request->input, "A mesh file")->option_text(" ")->required();
  command.add_flag("--json", request->json, "Print one JSON object, for scripts");
  add_no_repair(command, request->mesh);
  command.footer(R"(Examples:
  headrace info pump.stl
  headrace info pump.stl --json | jq .volume)");
  return [request] { return run_info(*request); };
}

}  // namespace headrace::cli
