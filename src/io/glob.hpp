#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string_view>

namespace headrace::io {

/// The files that a path or a glob pattern names, sorted so that every rank numbers them alike. A
/// relative one starts from `folder`. Throws if no file matches, or if a folder cannot be searched.
/// `example`, such as "*.stl", is suggested to a user who names a folder.
std::set<std::filesystem::path> files_matching(const std::filesystem::path& folder,
                                               const std::filesystem::path& pattern,
                                               std::string_view example);

/// The length of the folder's name that all the paths start with.
std::size_t shared_folder_length(std::span<const std::filesystem::path> paths);

}  // namespace headrace::io
