#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <CLI/App.hpp>

#include "headrace/mesh.hpp"

// Arguments that several subcommands take. Numbers are read here because CLI11 takes "010" for
// eight, and lets "-1" wrap round. Each parser throws UsageError, naming `option`.

namespace headrace::cli {

/// A finite number.
double parse_number(std::string_view option, const std::string& text);
/// A whole number from 1 to `most`, which may be written as 1e6.
std::int64_t parse_count(std::string_view option, const std::string& text, std::int64_t most);
std::uint64_t parse_seed(std::string_view option, const std::string& text);

/// Declares an option with one value, shown in the help as `value_name`, that `take` is given.
CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& value_name,
                       const std::string& help,
                       const std::function<void(const std::string&)>& take);

void add_no_repair(CLI::App& command, MeshOptions& options);
void add_threads(CLI::App& command);

}  // namespace headrace::cli
