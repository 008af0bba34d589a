#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "headrace/mesh.hpp"
#include "mesh/text.hpp"

namespace headrace {
namespace {

/// The shortest text that reads back as `value`, and as a float.
std::string json_number(double value) {
  if (!std::isfinite(value)) return "null";
  const std::string text = fmt::format("{}", value + 0.0);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string to_json(const MeshInfo& info) {
  std::string parts;
  for (const std::string& part : info.parts) {
    parts += (parts.empty() ? "" : ", ") + mesh::json_string(part);
  }
  std::string bounds;
  for (int axis = 0; axis < 3; ++axis) {
    bounds += fmt::format(R"({}"{}": [{}, {}])", axis == 0 ? "" : ", ", "xyz"[axis],
                          json_number(info.bounds.low[axis]), json_number(info.bounds.high[axis]));
  }
  std::string repairs;
  for (const Repair& repair : info.repairs) {
    repairs += fmt::format("{}{}: {}", repairs.empty() ? "" : ", ", mesh::json_string(repair.kind),
                           repair.count);
  }
  return fmt::format(R"({{"triangles": {}, "vertices": {}, "area": {}, "volume": {}, )"
                     R"("closed": {}, "parts": [{}], "bounds": {{{}}}, "repairs": {{{}}}}})",
                     info.triangles, info.vertices, json_number(info.area),
                     info.volume ? json_number(*info.volume) : "null", info.closed, parts, bounds,
                     repairs);
}

}  // namespace headrace
