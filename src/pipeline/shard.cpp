#include <charconv>
#include <cstdlib>
#include <cstring>

#include "base/fail.hpp"
#include "headrace/loader.hpp"

namespace headrace {
namespace {

bool is_set(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr && *text != '\0';
}

int number_in(const char* name) {
  const char* text = std::getenv(name);
  int number = 0;
  const auto [end, error] = std::from_chars(text, text + std::strlen(text), number);
  if (error != std::errc{} || *end != '\0')
    fail("{} is '{}'; it must be a whole number", name, text);
  return number;
}

std::optional<Shard> shard_in(const char* rank_name, const char* size_name) {
  if (!is_set(rank_name) || !is_set(size_name)) return std::nullopt;
  const Shard shard{number_in(rank_name), number_in(size_name)};
  if (shard.rank < 0 || shard.rank >= shard.world_size) {
    fail("{} is {} and {} is {}; a rank must be from 0 to one less than the world size", rank_name,
         shard.rank, size_name, shard.world_size);
  }
  return shard;
}

/// The innermost launcher comes first: within a Slurm job, the others inherit Slurm's variables.
std::optional<Shard> launched_as() {
  if (const auto shard = shard_in("RANK", "WORLD_SIZE")) return shard;
  if (const auto shard = shard_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")) return shard;
  if (const auto shard = shard_in("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")) return shard;
  // A batch script is rank 0 of the job's tasks too, but runs alone until it calls srun.
  const bool is_script = is_set("SLURM_JOB_ID") && !is_set("SLURM_STEP_ID");
  const auto shard = shard_in("SLURM_PROCID", "SLURM_NTASKS");
  return is_script && shard && shard->rank == 0 ? std::nullopt : shard;
}

}  // namespace

Shard find_shard(std::optional<int> rank, std::optional<int> world_size) {
  if (world_size && *world_size < 1) fail("world_size is {}; it must be at least 1", *world_size);
  if (world_size == 1 && !rank) rank = 0;
  if (!rank || !world_size) {
    const std::optional<Shard> launched = launched_as();
    if (world_size && !launched) {
      fail("world_size is {}, but no launcher has set this process's rank; give rank too",
           *world_size);
    }
    rank = rank.value_or(launched.value_or(Shard{}).rank);
    world_size = world_size.value_or(launched.value_or(Shard{}).world_size);
  }
  if (*rank < 0 || *rank >= *world_size) {
    fail("rank is {}; with a world_size of {} it must be from 0 to {}", *rank, *world_size,
         *world_size - 1);
  }
  return {*rank, *world_size};
}

}  // namespace headrace
