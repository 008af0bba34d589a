#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "headrace/config.hpp"

namespace headrace::recipe {

/// For a path or a pattern. They are sorted, so that every rank numbers them alike. Throws if there
/// is none.
std::set<std::filesystem::path> files_matching(const config::Config& pattern);

/// A line for each shape file and mesh that the splits of `data` read: a hash, a tab and its path.
/// The hash is of the size and both ends alone, since every rank works out all of them.
std::string list_inputs(const config::Config& data);

}  // namespace headrace::recipe
