#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "headrace/config.hpp"
#include "headrace/data_module.hpp"

// Datasets from a configuration, as docs/datasets.md describes them.

namespace headrace {

/// The source that a mapping such as `data.train` describes.
Source source_from_config(const config::Config& split);

/// A split's batching options, and a function that makes its source.
SplitOptions split_from_config(const config::Config& split);

/// A DataModule's options, from `seed` and `data`. No file is read until a split is needed.
DataModuleOptions data_from_config(const config::Config& config);

struct WriteOptions {
  /// As for find_shard. Rank r writes every world_size-th batch, from the r-th on.
  std::optional<int> rank{}, world_size{};
  WarningHandler on_warning{};
};

/// Counts of this rank's batches.
struct WriteReport {
  std::int64_t written = 0;
  std::int64_t already_there = 0;
};

/// Writes the batches of `data` that `network_dir` lacks, in the formats of `save_filetypes`. The
/// bytes depend on neither the ranks nor earlier interruptions. Throws InvalidInput if the folder
/// was written from another configuration or other inputs. A Watcher is told each split's progress.
WriteReport write_dataset(const config::Config& config, const WriteOptions& options = {});

/// The items in the .npz files of a split that write_dataset has finished, in the order written.
/// Graphs that are not packed are read at once, and other items when they are needed.
Source stored_source(const std::filesystem::path& folder, std::string_view split = "train");

}  // namespace headrace
