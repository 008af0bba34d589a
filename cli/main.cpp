#include <csignal>
#include <map>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "arguments.hpp"
#include "commands.hpp"
#include "headrace/runtime.hpp"
#include "terminal.hpp"

namespace headrace::cli {
namespace {

constexpr const char* footer = R"(Examples:
  headrace info pump.stl
  headrace sample pump.stl --interior 100000 -o pump.npz
  headrace sample --help

Exit status: 0 for success, 1 for bad input, 2 for bad usage.)";

/// Later versions of CLI11 drop the word "Usage", and reflow a footer's columns and examples.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    // Without a name, every version starts the line with that word.
    std::string usage = CLI::detail::trim_copy(make_usage(app, ""));
    usage.insert(usage.find(':') + 1, ' ' + name);
    return fmt::format("{}\n{}\n{}{}{}\n{}\n", app->get_description(), usage, make_positionals(app),
                       make_groups(app, mode), make_subcommands(app, mode), app->get_footer());
  }
};

Status bad_usage(const CLI::App& app, std::string_view message) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  print_error(message);
  print_note(fmt::format("See 'headrace {}--help'.",
                         chosen.empty() ? "" : chosen.front()->get_name() + " "));
  return Status::bad_usage;
}

Status run(int argc, char** argv) {
  CLI::App app("Training points on, inside and around your geometry.", "headrace");
  app.set_version_flag("--version", fmt::format("headrace {}", version()));
  app.require_subcommand(0, 1);
  app.formatter(std::make_shared<HelpFormatter>());
  app.get_formatter()->column_width(28);
  const std::map<std::string, Action> actions{
      {"info", define_info(*app.add_subcommand("info"))},
      {"sample", define_sample(*app.add_subcommand("sample"))},
      {"prepare", define_prepare(*app.add_subcommand("prepare"))},
      {"graphs", define_graphs(*app.add_subcommand("graphs"))},
      {"config", define_config(*app.add_subcommand("config"))},
      {"run", define_run(*app.add_subcommand("run"))},
  };
  app.footer(footer);

  try {
    const auto words = with_numbers_joined({argv + std::min(argc, 1), argv + argc}, "--bounds");
    app.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 reads from the back.
    if (app.get_subcommands().empty()) {
      std::fputs(app.help().c_str(), stderr);
      return Status::bad_usage;
    }
    return actions.at(app.get_subcommands().front()->get_name())();
  } catch (const CLI::CallForVersion& request) {
    print_result(fmt::format("{}\n", request.what()));
  } catch (const CLI::CallForHelp&) {
    print_result(app.help());
  } catch (const CLI::ParseError& error) {
    return bad_usage(app, error.what());
  } catch (const UsageError& error) {
    return bad_usage(app, error.what());
  }
  return Status::success;
}

}  // namespace
}  // namespace headrace::cli

int main(int argc, char** argv) {
  namespace cli = headrace::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails, and is cleaned up.
  try {
    return static_cast<int>(cli::run(argc, argv));
  } catch (const std::exception& error) {
    cli::print_error(cli::message_of(error));
    return static_cast<int>(cli::Status::bad_input);
  }
}
