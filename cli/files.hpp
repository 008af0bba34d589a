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
  std::optional<Mesh> mesh;
  /// The meshes that a shape in YAML names.
  std::vector<std::filesystem::path> other_files{};
};

/// Reads what a user named as an input, and prints its warnings.
Input load_input(const std::filesystem::path& path, const MeshOptions& options);

/// `message`, prefixed with the file's name unless the message already contains it.
std::string about(const std::filesystem::path& path, const std::string& message);

/// Prints which shard of the `things` this process takes, unless the world size is 1.
void announce_share(const Shard& shard, std::string_view things);

/// Calls `write`, with progress on `bar`. A signal that would end the program first cancels the
/// writing, so that the unfinished file is removed.
void write_safely(const std::function<void()>& write, ProgressBar& bar);

}  // namespace headrace::cli
