#include "mesh/info_json.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"
#include "headrace/mesh.hpp"

namespace headrace {
namespace mesh {

std::string json_number(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return "null";
  const std::string text = fmt::format("{}", *value + 0.0);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string json_list(const std::vector<std::string>& texts) {
  std::string items;
  for (const std::string& text : texts) items += (items.empty() ? "" : ", ") + json_string(text);
  return '[' + items + ']';
}

std::string json_bounds(const Bounds& bounds, int dims) {
  std::string axes;
  for (int axis = 0; axis < dims; ++axis) {
    axes += fmt::format(R"({}"{}": [{}, {}])", axis == 0 ? "" : ", ", "xyz"[axis],
                        json_number(bounds.low[axis]), json_number(bounds.high[axis]));
  }
  return '{' + axes + '}';
}

}  // namespace mesh

std::string to_json(const MeshInfo& info) {
  std::string repairs;
  for (const Repair& repair : info.repairs) {
    repairs += fmt::format("{}{}: {}", repairs.empty() ? "" : ", ", json_string(repair.kind),
                           repair.count);
  }
  return fmt::format(R"({{"triangles": {}, "vertices": {}, "area": {}, "volume": {}, )"
                     R"("closed": {}, "parts": {}, "bounds": {}, "repairs": {{{}}}}})",
                     info.triangles, info.vertices, mesh::json_number(info.area),
                     mesh::json_number(info.volume), info.closed, mesh::json_list(info.parts),
                     mesh::json_bounds(info.bounds, 3), repairs);
}

}  // namespace headrace
