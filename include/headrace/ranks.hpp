#pragma once

#include <optional>

namespace headrace {

/// One process's rank, and the number of processes that divide the work.
struct Shard {
  int rank = 0;
  int world_size = 1;

  friend bool operator==(const Shard&, const Shard&) = default;
};

/// Fills in an absent rank or world size from the variables of the innermost launcher: torchrun, an
/// MPI or Slurm. Without a launcher the result is rank 0 of 1. Throws InvalidInput for a rank out
/// of range, and if the variables leave open whether this process is one of several ranks.
Shard find_shard(std::optional<int> rank = {}, std::optional<int> world_size = {});

/// What the launcher says about the ranks on this machine.
struct LocalRanks {
  /// This process's local rank.
  std::optional<int> rank{};
  std::optional<int> count{};
  /// True if `count` counts Slurm's tasks, each of which may have started several ranks by itself.
  bool counts_tasks = false;
  /// The CPUs allotted to each rank.
  std::optional<int> cpus_each{};
  /// The environment variable that each rank has, and the launcher lacks. Null without a launcher.
  const char* rank_variable = nullptr;
};

LocalRanks find_local_ranks();

}  // namespace headrace
