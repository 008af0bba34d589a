#pragma once

#include <optional>
#include <string>
#include <vector>

#include "headrace/bounds.hpp"

// Pieces of the JSON that describes a mesh or a shape.

namespace headrace::mesh {

/// The shortest text that reads back as `value`, and as a float; null if there is no finite one.
std::string json_number(std::optional<double> value);
std::string json_list(const std::vector<std::string>& texts);
std::string json_bounds(const Bounds& bounds, int dims);

}  // namespace headrace::mesh
