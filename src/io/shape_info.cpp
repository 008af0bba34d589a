// What `headrace info` reports of shapes and meshes.

#include "headrace/shape_info.hpp"

#include <fmt/ranges.h>

#include "base/json.hpp"
#include "headrace/errors.hpp"
#include "headrace/mesh.hpp"
#include "headrace/sample.hpp"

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
  return std::nullopt;  // The shape is open or flat. `area_of` has thrown for any other fault.
}

OrderedJson json_number(std::optional<double> value) {
  return value ? OrderedJson(*value + 0.0) : OrderedJson();  // The sum turns -0.0 into 0.0.
}

OrderedJson json_bounds(const Bounds& bounds, int dims) {
  OrderedJson axes;
  for (int axis = 0; axis < dims; ++axis) {
    axes[std::string(1, "xyz"[axis])] = {json_number(bounds.low[axis]),
                                         json_number(bounds.high[axis])};
  }
  return axes;
}

/// The parameters as a shape file spells them.
OrderedJson json_parameters(const Parameterization& parameters) {
  OrderedJson entries = OrderedJson::object();
  for (const Parameterization::Group& group : parameters.groups()) {
    const std::size_t width = group.names.size();
    OrderedJson rows = OrderedJson::array();
    for (std::size_t i = 0; i < group.values->size(); ++i) {
      (width > 1 ? rows[i / width] : rows).push_back(json_number((*group.values)[i]));
    }
    OrderedJson& entry = entries[fmt::to_string(fmt::join(group.names, ", "))];
    if (group.values->size() > 1 && !group.is_range) {
      entry["values"] = std::move(rows);
    } else {
      entry = group.is_range ? rows : rows[0];
    }
  }
  return entries;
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
  return json_line({{"dims", info.dims},
                    {"area", json_number(info.area)},
                    {"volume", json_number(info.volume)},
                    {"parts", info.parts},
                    {"bounds", json_bounds(info.bounds, info.dims)},
                    {"parameters", json_parameters(info.parameters)}});
}

std::string to_json(const MeshInfo& info) {
  OrderedJson repairs = OrderedJson::object();
  for (const Repair& repair : info.repairs) repairs[repair.kind] = repair.count;
  return json_line({{"triangles", info.triangles},
                    {"vertices", info.vertices},
                    {"area", json_number(info.area)},
                    {"volume", json_number(info.volume)},
                    {"closed", info.closed},
                    {"parts", info.parts},
                    {"bounds", json_bounds(info.bounds, 3)},
                    {"repairs", repairs}});
}

}  // namespace headrace
