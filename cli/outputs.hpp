#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace headrace::cli {

/// The output path for each input: the file `output`, or a file within it if it is a folder. The
/// folder is created if need be. `format` is an extension without its dot.
///
/// Throws UsageError, before creating anything, if two outputs coincide or an output is an input.
std::vector<std::filesystem::path> plan_outputs(const std::vector<std::string>& inputs,
                                                const std::filesystem::path& output,
                                                const std::optional<std::string>& format);

/// Throws UsageError if an output is the same file as an input.
void require_inputs_spared(const std::vector<std::string>& inputs,
                           const std::vector<std::filesystem::path>& outputs);

}  // namespace headrace::cli
