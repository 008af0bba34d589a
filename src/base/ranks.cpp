#include "headrace/ranks.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/fail.hpp"
#include "base/process.hpp"

namespace headrace {
namespace {

/// The names of a launcher's environment variables.
struct Launcher {
  const char* rank;
  const char* world_size;
  const char* local_rank;
  const char* local_count;
};

constexpr Launcher torchrun{"RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"};
constexpr Launcher open_mpi{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                            "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"};
constexpr Launcher mvapich{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE",
                           "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"};
/// The mpiexec of MPICH and of Intel MPI.
constexpr Launcher hydra{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"};
constexpr Launcher slurm{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID",
                         "SLURM_STEP_TASKS_PER_NODE"};

/// Rank variables that may come without a world size, as from Hydra with -pmi-port, PMIx, and HPE's
/// PALS. RANK is not listed, since scripts use that name for other things.
constexpr std::array lone_rank_variables{"PMI_RANK", "PMI_ID", "PMIX_RANK", "PALS_RANKID",
                                         "SLURM_PROCID"};

constexpr const char* how_to_choose =
    "choose with rank and world_size, or with the variables RANK and WORLD_SIZE, which are 0 and 1 "
    "for a process that takes all the data";

bool is_set(const char* name) { return !variable_text(name).empty(); }

/// Ignores what follows the number, since Slurm writes counts such as "4(x2)".
std::optional<int> leading_number_in(const char* name, int least) {
  const std::string_view text = variable_text(name);
  int number = least - 1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number < least ? std::nullopt : std::optional(number);
}

int number_in(const char* name) {
  if (const auto number = variable_number(name, INT32_MIN, INT32_MAX)) return *number;
  fail("{} is '{}'; it must be a whole number", name, variable_text(name));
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

/// The launchers that may run in a Slurm job, and inherit Slurm's variables. Innermost first.
std::vector<Launcher> launchers_within_slurm() {
  // `srun --mpi=pmi2` sets Hydra's rank and size too. Slurm's rules then apply to both.
  const bool pmi_is_slurms = !is_set(hydra.local_count) &&
                             variable_text(hydra.rank) == variable_text(slurm.rank) &&
                             variable_text(hydra.world_size) == variable_text(slurm.world_size);
  if (pmi_is_slurms) return {torchrun, open_mpi, mvapich};
  return {torchrun, open_mpi, mvapich, hydra};
}

enum class SlurmRole : std::uint8_t { rank, alone, unknown };

/// A shell that was given no script and no command. `arguments` starts with the program.
bool is_interactive_shell(const std::vector<std::string>& arguments) {
  constexpr std::array shells{"ash", "bash", "csh", "dash", "fish", "ksh", "sh", "tcsh", "zsh"};
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  const std::string name = arguments[0].substr(arguments[0].find_last_of("/-") + 1);
  return std::ranges::count(shells, name) > 0 &&
         std::all_of(arguments.begin() + 1, arguments.end(), is_option);
}

/// A batch script, and the shell of `srun --pty` or salloc, have the variables of the job's rank 0,
/// although a program that they start runs alone.
SlurmRole slurm_role() {
  if (variable_text(slurm.rank) != "0") return SlurmRole::rank;
  if (is_set("SLURM_JOB_ID") && !is_set("SLURM_STEP_ID") && !is_set(slurm.world_size)) {
    return SlurmRole::alone;
  }
  if (!is_set("SLURM_PTY_PORT")) return SlurmRole::rank;

  // An srun or sbatch started from the --pty shell inherits SLURM_PTY_PORT. But Slurm sets
  // SLURM_TASK_PID anew for each task, and gives a terminal only to the task of --pty.
  const int task_id = leading_number_in("SLURM_TASK_PID", 1).value_or(0);
  Process task = Process::self();
  while (task.id() != 0 && task.id() != task_id) task = task.parent();
  const std::vector<std::string> arguments = task.arguments();
  if (arguments.empty()) return SlurmRole::unknown;
  if (task.reads_from_terminal()) {
    return is_interactive_shell(arguments) ? SlurmRole::alone : SlurmRole::unknown;
  }
  const auto is_batch_script = [](const auto& word) { return word.ends_with("/slurm_script"); };
  return std::ranges::any_of(arguments, is_batch_script) ? SlurmRole::alone : SlurmRole::rank;
}

std::optional<Shard> slurm_shard() {
  const auto shard =
      shard_in(slurm.rank, is_set(slurm.world_size) ? slurm.world_size : "SLURM_NTASKS");
  if (!shard || shard->world_size == 1) return shard;
  const SlurmRole role = slurm_role();
  if (role == SlurmRole::unknown) {
    fail(
        "under 'srun --pty', this process may be rank 0 of {} or may run alone, and Slurm does not "
        "say which; {}",
        shard->world_size, how_to_choose);
  }
  return role == SlurmRole::rank ? shard : std::nullopt;
}

std::optional<Shard> launched_as() {
  for (const Launcher& launcher : launchers_within_slurm()) {
    if (const auto shard = shard_in(launcher.rank, launcher.world_size)) return shard;
  }
  const std::optional<Shard> shard = slurm_shard();
  for (const char* name : lone_rank_variables) {
    const int rank = leading_number_in(name, 0).value_or(0);
    if (rank != 0 && rank != shard.value_or(Shard{}).rank) {
      fail("{} is {}, but the launcher does not say how many ranks there are; {}", name, rank,
           how_to_choose);
    }
  }
  return shard;
}

LocalRanks local_ranks_of(const Launcher& launcher) {
  return {.rank = leading_number_in(launcher.local_rank, 0),
          .count = leading_number_in(launcher.local_count, 1),
          .rank_variable = launcher.rank};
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

LocalRanks find_local_ranks() {
  for (const Launcher& launcher : launchers_within_slurm()) {
    if (is_set(launcher.local_count)) return local_ranks_of(launcher);
  }
  LocalRanks local;
  if (slurm_role() != SlurmRole::alone) local = local_ranks_of(slurm);
  if (local.count) {
    local.counts_tasks = true;
    local.cpus_each = leading_number_in("SLURM_CPUS_PER_TASK", 1);
    const std::optional<int> on_node = leading_number_in("SLURM_CPUS_ON_NODE", 1);
    if (on_node && !local.cpus_each) local.cpus_each = *on_node / *local.count;
  }
  // A script that starts PyTorch's ranks itself may set LOCAL_RANK without LOCAL_WORLD_SIZE.
  if (const auto rank = leading_number_in(torchrun.local_rank, 0)) local.rank = rank;
  return local;
}

}  // namespace headrace
