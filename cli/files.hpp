#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "headrace/headrace.hpp"
#include "terminal.hpp"

namespace headrace::cli {

struct Input {
  Shape shape;
  /// Absent for a shape in YAML.
  std::optional<MeshInfo> mesh_info;
  /// The meshes that a shape in YAML names.
  std::vector<std::filesystem::path> other_files{};
};

/// Reads what a user named as an input, and prints its warnings.
Input load_input(const std::filesystem::path& path, const MeshOptions& options);

/// `message`, after the file's name unless it gives that already.
std::string about(const std::filesystem::path& path, const std::string& message);

/// Says which of the `things` this process takes, unless it takes them all.
void announce_share(const Shard& shard, std::string_view things);

/// Calls `write`, with progress on `bar`. A signal that would end the program first stops the
/// writing and has the unfinished file removed.
void write_safely(const std::function<void()>& write, ProgressBar& bar);

/// Saves in that way.
void save_output(const Batch& columns, const std::filesystem::path& path,
                 const SaveOptions& options, ProgressBar& bar);

}  // namespace headrace::cli
