#pragma once

#include "recipe/values.hpp"

namespace headrace::recipe {

/// A point of `dims` formulas.
Coordinates read_point(const Node& node, std::string_view what, int dims,
                       const std::vector<std::string>& parameters);

/// The keys that `read_primitive` takes.
std::vector<std::string_view> primitive_names();

Shape read_primitive(const config::Entry& entry, const std::vector<std::string>& parameters);

}  // namespace headrace::recipe
