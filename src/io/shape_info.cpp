#include "headrace/shape_info.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "headrace/errors.hpp"
#include "headrace/sample.hpp"
#include "mesh/info_json.hpp"

namespace headrace {
namespace {

double only_area(const Batch& point) { return point.at("area").values<double>()[0]; }

std::optional<double> area_of(const Shape& shape) try {
  return only_area(sample_boundary(shape, 1));
} catch (const SamplingError&) {
  return std::nullopt;
}

std::optional<double> volume_of(const Shape& shape) try {
  return only_area(sample_interior(shape, 1));
} catch (const SamplingError&) {
  return std::nullopt;
} catch (const InvalidInput&) {
  return std::nullopt;  // It is open or flat: any other fault stops `area_of` first.
}

/// Each as a shape file would give it.
std::string json_parameters(const Parameterization& parameters) {
  std::vector<std::string> entries;
  for (const Parameterization::Group& group : parameters.groups()) {
    const std::size_t width = group.names.size();
    std::string values;
    for (std::size_t i = 0; i < group.values->size(); ++i) {
      values += i == 0 ? "" : (width > 1 && i % width == 0 ? "], [" : ", ");
      values += mesh::json_number((*group.values)[i]);
    }
    if (width > 1 || group.is_range) values = fmt::format("[{}]", values);
    if (group.values->size() > 1 && !group.is_range) {
      values = fmt::format(R"({{"values": [{}]}})", values);
    }
    const std::string key = fmt::format("{}", fmt::join(group.names, ", "));
    entries.push_back(fmt::format("{}: {}", json_string(key), values));
  }
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

}  // namespace

ShapeInfo describe(const Shape& shape) {
  return {.dims = shape.dims(),
          .area = area_of(shape),
          .volume = volume_of(shape),
          .parts = shape.parts(),
          .bounds = shape.bounds(),
          .parameters = shape.parameterization()};
}

std::string to_json(const ShapeInfo& info) {
  return fmt::format(
      R"({{"dims": {}, "area": {}, "volume": {}, "parts": {}, "bounds": {}, "parameters": {}}})",
      info.dims, mesh::json_number(info.area), mesh::json_number(info.volume),
      mesh::json_list(info.parts), mesh::json_bounds(info.bounds, info.dims),
      json_parameters(info.parameters));
}

}  // namespace headrace
