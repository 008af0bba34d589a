#pragma once

#include <functional>
#include <stdexcept>

#include <CLI/App.hpp>

namespace headrace::cli {

enum class Status : int { success = 0, bad_input = 1, bad_usage = 2 };

/// The command line makes no sense, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs a subcommand once its arguments have been parsed.
using Action = std::function<Status()>;

// Each of these declares a subcommand's arguments on `command`, and returns its action.
Action define_graphs(CLI::App& command);
Action define_config(CLI::App& command);
Action define_run(CLI::App& command);
Action define_info(CLI::App& command);
Action define_prepare(CLI::App& command);
Action define_sample(CLI::App& command);

}  // namespace headrace::cli
