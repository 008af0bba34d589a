#include "headrace/graphs.hpp"

#include "headrace/results.hpp"
#include "results/rows.hpp"

namespace headrace {

Source mesh_graphs(const std::vector<std::filesystem::path>& results, MeshGraphOptions options) {
  ResultSourceOptions rows{.num_points = std::nullopt, .at = At::points};
  if (options.features) {
    rows.fields.emplace();
    for (const auto* names : {&*options.features, &options.targets}) {
      for (const std::string& name : *names) {
        const bool is_new = std::ranges::count(*rows.fields, name, &FieldChoice::name) == 0;
        if (is_new && !results::is_own_column(name)) rows.fields->push_back({name});
      }
    }
  }
  return mesh_graphs(result_source(results, std::move(rows)), std::move(options));
}

}  // namespace headrace
