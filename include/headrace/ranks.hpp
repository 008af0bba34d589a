#pragma once

#include <optional>

namespace headrace {

/// One process's place among those that share some work.
struct Shard {
  int rank = 0;
  int world_size = 1;

  friend bool operator==(const Shard&, const Shard&) = default;
};

/// Completes what is given from the variables of the innermost launcher: torchrun, an MPI or Slurm.
/// Without a launcher it is rank 0 of 1. Throws InvalidInput for a rank out of range, and if the
/// variables leave open whether this process is one of several ranks.
Shard find_shard(std::optional<int> rank = {}, std::optional<int> world_size = {});

/// What that launcher says about the ranks on this machine.
struct LocalRanks {
  /// This process's number among them.
  std::optional<int> rank{};
  std::optional<int> count{};
  /// The count is of Slurm's tasks, each of which may have started several ranks by itself.
  bool counts_tasks = false;
  /// The CPUs that each has been allotted.
  std::optional<int> cpus_each{};
  /// The variable that each of the ranks has, and their launcher lacks. Null without a launcher.
  const char* rank_variable = nullptr;
};

LocalRanks find_local_ranks();

}  // namespace headrace
