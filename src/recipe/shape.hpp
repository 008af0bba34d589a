#pragma once

#include <filesystem>

#include "config/document.hpp"
#include "headrace/shape_file.hpp"

namespace headrace::recipe {

/// The shape that a mapping describes. Relative mesh paths start at `folder`.
ShapeFile shape_from(const config::Node& root, const std::filesystem::path& folder,
                     const MeshOptions& options = {});

}  // namespace headrace::recipe
