#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// How one file names another.

namespace headrace::readers {

/// `text` with each %XX replaced by its byte.
std::string percent_decoded(std::string_view text);

/// The real path of what a file in `folder` calls `name`, in which a backslash counts as a slash.
/// Absent if that is not in or below the folder, symbolic links followed. Throws FileError if it is
/// there but cannot be found.
std::optional<std::filesystem::path> file_within(const std::filesystem::path& folder,
                                                 std::string name);

}  // namespace headrace::readers
