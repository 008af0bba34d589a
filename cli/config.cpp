// `headrace config` and `headrace run`.

#include "headrace/config.hpp"

#include <memory>

#include <fmt/format.h>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "headrace/dataset.hpp"
#include "terminal.hpp"

namespace headrace::cli {
namespace {

namespace fs = std::filesystem;

struct ConfigRequest {
  std::string file;
  config::ComposeOptions options;
  bool multirun = false;
  bool json = false;
  bool groups = false;

  /// The config's path. A folder stands for its config.yaml, unless a config has the folder's name.
  fs::path path() const {
    std::error_code absent;
    const bool is_folder = fs::is_directory(file, absent) && !fs::exists(file + ".yaml", absent);
    return is_folder ? fs::path(file) / "config" : fs::path(file);
  }

  fs::path folder() const { return path().has_parent_path() ? path().parent_path() : "."; }

  std::vector<config::Config> jobs() const {
    const std::string name = path().filename();
    if (name.empty()) throw UsageError("FILE is required: a config in YAML, or a preset's name");
    if (multirun) return config::sweep(folder(), name, options);
    return {config::compose(folder(), name, options)};
  }
};

std::shared_ptr<ConfigRequest> add_config_arguments(CLI::App& command) {
  auto request = std::make_shared<ConfigRequest>();
  command.add_option("FILE", request->file, "A config in YAML, or a preset's name")
      ->option_text(" ");
  command
      .add_option("OVERRIDE", request->options.overrides,
                  "a.b=1, +new=1, ++any=1, ~old, group=option")
      ->option_text("...");
  command.add_flag("-m,--multirun", request->multirun, "Sweep over a=1,2 and b=range(3)");
  return request;
}

Status print_config(const ConfigRequest& request) {
  if (request.groups) {
    if (request.json || request.multirun || !request.options.overrides.empty()) {
      throw UsageError("--groups takes nothing but FILE");
    }
    print_result(config::to_text(config::groups(request.file.empty() ? "" : request.folder())));
    return Status::success;
  }
  for (const config::Config& job : request.jobs()) {
    print_result(request.json ? job.to_json() + '\n'
                              : (request.multirun ? "---\n" : "") + job.to_yaml());
  }
  return Status::success;
}

WriteReport write_with_bar(const config::Config& job) {
  const std::optional<config::Config> folder = job.find("network_dir");
  ProgressBar bar(folder ? folder->as_text() : "");
  const WriteOptions options{.on_warning = [](const auto& each) { print_warning(each.message); }};
  WriteReport report;
  write_safely([&] { report = write_dataset(job, options); }, bar);
  return report;
}

Status run_config(const ConfigRequest& request) {
  const std::vector<config::Config> jobs = request.jobs();
  announce_share(find_shard(), "batches");
  for (const config::Config& job : jobs) {
    const WriteReport report = write_with_bar(job);
    print_note(fmt::format("'{}': {} batches written, {} already there",
                           job["network_dir"].as_text(), report.written, report.already_there));
  }
  return Status::success;
}

}  // namespace

Action define_config(CLI::App& command) {
  command.description("Print a config as it is composed from its defaults and overrides.");
  const auto request = add_config_arguments(command);
  command.add_flag("--json", request->json, "Print JSON, a line for each job");
  command.add_flag("--groups", request->groups, "List the groups and their options instead");
  command.footer(R"(Examples:
  headrace config conf/config.yaml optimizer=sgd optimizer.lr=1e-2
  headrace config headrace_default --json
  headrace config --groups)");
  return [request] { return print_config(*request); };
}

Action define_run(CLI::App& command) {
  command.description("Write the batches that a config describes, or finish writing them.");
  const auto request = add_config_arguments(command);
  add_threads(command);
  command.footer(R"(Examples:
  headrace run dataset.yaml network_dir=out save_filetypes=np
  headrace run dataset.yaml network_dir=out --multirun seed=1,2,3
  srun -n 8 headrace run dataset.yaml)");
  return [request] { return run_config(*request); };
}

}  // namespace headrace::cli
