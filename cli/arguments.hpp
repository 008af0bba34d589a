#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <CLI/App.hpp>

#include "headrace/mesh.hpp"

// Arguments that several subcommands take. Numbers are parsed here because CLI11 reads "010" as
// octal, and lets "-1" wrap round. Each parser throws UsageError, naming `option`.

namespace headrace::cli {

/// A finite number.
double parse_number(std::string_view option, const std::string& text);
/// A whole number from 1 to `most`, which may be written as 1e6.
std::int64_t parse_count(std::string_view option, const std::string& text, std::int64_t most);
std::uint64_t parse_seed(std::string_view option, const std::string& text);

/// `words`, with the run of numbers after `option` joined into its one value. CLI11 would take
/// "-.5" for an option, and a file's name for one more number.
std::vector<std::string> with_numbers_joined(const std::vector<std::string>& words,
                                             std::string_view option);

/// Declares an option with one value, shown in the help as `value_name` and passed to `take`.
CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& value_name,
                       const std::string& help,
                       const std::function<void(const std::string&)>& take);

void add_mesh_options(CLI::App& command, MeshOptions& options);
void add_threads(CLI::App& command);

}  // namespace headrace::cli
