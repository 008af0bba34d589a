#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

// How a run that is started again knows which outputs it may skip. A recipe is text that stands for
// the options. It is kept in an extended attribute, so that a folder holds nothing but the outputs.

namespace headrace::cli {

/// Whether `output` is a file no older than the inputs, and has no record of another recipe. A file
/// is whole if it is there at all.
bool is_finished(const std::filesystem::path& output, std::string_view recipe,
                 const std::vector<std::filesystem::path>& inputs);

/// Does nothing on a file system that has no extended attributes.
void record_recipe(const std::filesystem::path& output, std::string_view recipe);

}  // namespace headrace::cli
