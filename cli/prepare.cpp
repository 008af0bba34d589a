#include <memory>

#include <fmt/format.h>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"

namespace headrace::cli {
namespace {

struct PrepareRequest {
  std::vector<std::string> inputs, fields;
  std::vector<std::pair<std::string, std::string>> renamed;
  std::string store, at = "cells", dtype = "float32";
  PrepareOptions options;
};

Status run_prepare(const PrepareRequest& request) {
  PrepareOptions options = request.options;
  options.rows.at = parse_at(request.at);
  options.rows.dtype = parse_dtype(request.dtype);
  options.rows.on_warning = [](const ItemWarning& warning) { print_warning(warning.message); };
  std::vector<FieldChoice> choices;
  choices.reserve(request.fields.size() + request.renamed.size());
  for (const std::string& name : request.fields) choices.push_back({name});
  for (const auto& [name, stored] : request.renamed) choices.push_back({name, stored});
  if (!choices.empty()) options.read.fields = choices;

  announce_share(find_shard(), "cases");
  PrepareReport report;
  {
    ProgressBar bar(request.store);
    write_safely(
        [&] {
          report = prepare({request.inputs.begin(), request.inputs.end()}, request.store, options);
        },
        bar);
  }
  print_note(fmt::format("'{}': {} case(s) written, {} already there", request.store,
                         report.written, report.already_there));
  return Status::success;
}

}  // namespace

Action define_prepare(CLI::App& command) {
  const auto request = std::make_shared<PrepareRequest>();
  command.description("Shuffle the rows of simulation results into a store for training.");
  command.add_option("FILE", request->inputs, "Results in VTK's formats, or patterns")
      ->option_text("...")
      ->required();
  command.add_option("-o,--output", request->store, "The store's folder")
      ->option_text("STORE")
      ->required();
  command.add_option("--at", request->at, "What a row is: cells, or points")
      ->option_text("A")
      ->check(CLI::IsMember({"cells", "points"}));
  command.add_option("--field", request->fields, "A field to keep; may be repeated (default: all)")
      ->option_text("F")
      ->allow_extra_args(false);
  command.add_option("--field-as", request->renamed, "Keep the field OLD under the name NEW")
      ->option_text("NEW OLD")
      ->allow_extra_args(false);
  add_value(command, "--distance-to", "NAME", "Add sdf to this mesh or shape, beside each result",
            [request](const std::string& name) {
              request->options.rows.distance_to = std::filesystem::path(name);
            });
  command
      .add_option("--block", request->options.read.block, "A name or a pattern of blocks in a .vtm")
      ->option_text("NAME");
  command.add_option("--dtype", request->dtype, "float32, or float64")
      ->option_text("TYPE")
      ->check(CLI::IsMember({"float32", "float64"}));
  add_threads(command);
  command.footer(R"(Examples:
  headrace prepare runs/*/volume.vtu -o store --distance-to wall.vtp
  headrace prepare runs/*/case.vtm -o walls --block 'body*' --field p)");
  return [request] { return run_prepare(*request); };
}

}  // namespace headrace::cli
