#include "headrace/graphs.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"

namespace headrace::cli {
namespace {

constexpr std::int64_t most_in_a_graph = INT32_MAX;

/// As parse_count, but a graph may have no edges or features.
std::int64_t parse_size(std::string_view option, const std::string& text) {
  return text == "0" ? 0 : parse_count(option, text, most_in_a_graph);
}

template <class Target>
void add_size(CLI::App& command, const std::string& name, const std::string& help, Target& target) {
  add_value(command, name, "N", help,
            [name, &target](const std::string& text) { target = parse_size(name, text); });
}

struct GenerateRequest {
  SyntheticOptions options;
  std::string output;
};

Status run_generate(const GenerateRequest& request) {
  const Source graphs = synthetic_graphs(request.options);
  const std::filesystem::path path = request.output;
  const std::string extension = path.extension().string();
  const bool looks_like_a_format =
      extension.size() > 1 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0;
  if (extension != ".npz" && looks_like_a_format && !std::filesystem::is_directory(path)) {
    throw UsageError(fmt::format("'{}' names no known format; end it in .npz, or in / for a folder",
                                 request.output));
  }
  ProgressBar bar(path.filename().string());
  write_safely([&] { save_graphs(graphs, path); }, bar);
  return Status::success;
}

Action define_generate(CLI::App& command) {
  const auto request = std::make_shared<GenerateRequest>();
  SyntheticOptions& options = request->options;
  command.description("Write random graphs like molecules.");
  command.add_option("-o,--output", request->output, "A .npz file, or a folder for OGB's layout")
      ->option_text("OUT")
      ->required();
  add_value(command, "--num-graphs", "N", "How many (default: 8192)",
            [&options](const std::string& text) {
              options.num_graphs = parse_count("--num-graphs", text, most_in_a_graph);
            });
  add_size(command, "--nodes-per-graph", "Default: 24", options.sizes[0].nodes);
  add_size(command, "--edges-per-graph", "In both directions (default: 50)",
           options.sizes[0].edges);
  add_size(command, "--node-features", "Default: 9", options.node_features);
  add_size(command, "--edge-features", "Default: 3", options.edge_features);
  add_value(command, "--seed", "S", "Default: 23",
            [&options](const std::string& text) { options.seed = parse_seed("--seed", text); });
  return [request] { return run_generate(*request); };
}

struct PackRequest {
  std::string input;
  std::optional<std::int64_t> max_nodes, max_edges, max_graphs;
  bool directed = false;
  bool json = false;
};

/// How well graphs pack at some limits.
struct Packing {
  PackLimits limits;
  std::int64_t packs = 0;
  std::int64_t lower_bound = 0;
  /// The fraction of the slots for nodes, edges and graphs that is used.
  std::array<double, 3> fill{};

  Packing(const GraphCounts& counts, const PackLimits& given)
      : limits(given), packs(std::ranges::max(pack(counts, given)) + 1) {
    const auto sum = [](const auto& sizes) {
      return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
    };
    const std::array totals{sum(counts.nodes), sum(counts.edges), std::ssize(counts.nodes)};
    const std::array rooms{limits.max_nodes, limits.max_edges, limits.max_graphs};
    for (std::size_t i = 0; i < fill.size(); ++i) {
      const std::int64_t room = std::max<std::int64_t>(rooms[i], 1);
      lower_bound = std::max(lower_bound, (totals[i] + room - 1) / room);
      fill[i] = static_cast<double>(totals[i]) / static_cast<double>(room * packs);
    }
  }

  nlohmann::ordered_json json() const {
    return {{"max_nodes", limits.max_nodes},   {"max_edges", limits.max_edges},
            {"max_graphs", limits.max_graphs}, {"packs", packs},
            {"lower_bound", lower_bound},      {"node_efficiency", fill[0]},
            {"edge_efficiency", fill[1]},      {"graph_efficiency", fill[2]}};
  }

  std::string text(std::string_view title) const {
    return fmt::format(
        "{:11}--max-nodes {} --max-edges {} --max-graphs {}\n"
        "packs      {} (lower bound {})\n"
        "efficiency {:.1f}% of nodes, {:.1f}% of edges, {:.1f}% of graphs\n",
        title, limits.max_nodes, limits.max_edges, limits.max_graphs, packs, lower_bound,
        100 * fill[0], 100 * fill[1], 100 * fill[2]);
  }
};

Source read_input(const PackRequest& request) {
  const std::filesystem::path path = request.input;
  if (path.extension() != ".npz") return read_ogb(path, {!request.directed}).graphs;
  if (request.directed) throw UsageError("--directed is for a folder; a .npz file has every edge");
  return load_graphs(path);
}

Status run_pack(const PackRequest& request) {
  ProgressBar bar(std::filesystem::path(request.input).filename().string());
  const Watcher watcher(std::bind_front(&ProgressBar::update, &bar));
  const GraphCounts counts = count_graphs(read_input(request));
  const PackLimits even = suggest_pack_limits(counts, request.max_nodes);
  const Packing given(counts, {request.max_nodes.value_or(even.max_nodes),
                               request.max_edges.value_or(even.max_edges),
                               request.max_graphs.value_or(even.max_graphs)});
  const Packing suggested(counts, even);
  const std::size_t graphs = counts.nodes.size();
  if (request.json) {
    nlohmann::ordered_json report{{"graphs", graphs}};
    report.update(given.json());
    report["suggested"] = suggested.json();
    print_result(report.dump() + '\n');
  } else {
    const bool any_given = request.max_nodes || request.max_edges || request.max_graphs;
    print_result(fmt::format("graphs     {}, of up to {} nodes and {} edges\n\n{}{}", graphs,
                             std::ranges::max(counts.nodes), std::ranges::max(counts.edges),
                             any_given ? given.text("limits") + '\n' : "",
                             suggested.text("suggested")));
  }
  return Status::success;
}

Action define_pack(CLI::App& command) {
  const auto request = std::make_shared<PackRequest>();
  command.description("Report how well graphs pack, and suggest limits.");
  command
      .add_option("INPUT", request->input,
                  "The folder that holds OGB's raw/, or a .npz of 'generate'")
      ->option_text(" ")
      ->required();
  add_size(command, "--max-nodes", "In a pack (default: as suggested)", request->max_nodes);
  add_size(command, "--max-edges", "Counting both directions", request->max_edges);
  add_size(command, "--max-graphs", "In a pack", request->max_graphs);
  command.add_flag("--directed", request->directed, "Add no reverse edges");
  command.add_flag("--json", request->json, "Print one JSON object, for scripts");
  return [request] { return run_pack(*request); };
}

}  // namespace

Action define_graphs(CLI::App& command) {
  command.description("Generate graphs, or see how well they pack.");
  command.require_subcommand(1);
  const Action generate = define_generate(*command.add_subcommand("generate"));
  const Action report = define_pack(*command.add_subcommand("pack"));
  command.footer(R"(Examples:
  headrace graphs generate --num-graphs 100000 -o molecules.npz
  headrace graphs pack ogbg_molhiv --max-nodes 247 --max-edges 511 --max-graphs 15)");
  return [&command, generate, report] {
    return command.got_subcommand("pack") ? report() : generate();
  };
}

}  // namespace headrace::cli
