#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace headrace::cli {

/// Where each input's result goes: to the file `output`, or into it if it is a folder, which is
/// made if need be. `format` is an extension without its dot.
///
/// Throws UsageError, before anything is made, if two would be one file or one would be an input.
std::vector<std::filesystem::path> plan_outputs(const std::vector<std::string>& inputs,
                                                const std::filesystem::path& output,
                                                const std::optional<std::string>& format);

/// Throws UsageError if an output is the same file as an input.
void require_inputs_spared(const std::vector<std::string>& inputs,
                           const std::vector<std::filesystem::path>& outputs);

}  // namespace headrace::cli
