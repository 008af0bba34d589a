#pragma once

#include <filesystem>

#include "config/document.hpp"
#include "headrace/shape_file.hpp"

namespace headrace::recipe {

/// The shape that a mapping describes. Relative mesh paths start at `folder`.
ShapeFile shape_from(const config::Node& root, const std::filesystem::path& folder,
                     const MeshOptions& options = {});

/// The keys that `read_primitive` takes.
std::vector<std::string_view> primitive_names();

Shape read_primitive(const config::Entry& entry, const std::vector<std::string>& parameters);

}  // namespace headrace::recipe
