#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "headrace/transforms.hpp"
#include "pipeline/staged.hpp"
#include "transform/components.hpp"

namespace headrace {
namespace {

using pipeline::ColumnMoments;

ColumnMoments moments_of_item(const Source& source, std::int64_t index,
                              const std::vector<std::string>& names) {
  ColumnMoments found;
  for (const pipeline::PointSet& points : source.impl().describe(index).point_sets) {
    std::vector<std::string> own;
    for (const std::string& name : names) {
      if (name.starts_with(points.prefix)) own.push_back(name.substr(points.prefix.size()));
    }
    if (own.empty() || !points.moments) continue;
    for (auto& [name, moments] : points.moments(own))
      found[points.prefix + name] = std::move(moments);
  }
  const auto is_known = [&](const std::string& name) { return found.contains(name); };
  if (std::ranges::all_of(names, is_known)) return found;

  const Batch item = source.impl().fetch({.index = index});
  for (const std::string& name : names) {
    if (is_known(name)) continue;
    const Array array = item.at(name).to_host();
    if (const Array* const mask = item.find(transform::prefix_of(name) + "node_mask");
        mask != nullptr && mask->dtype() == DType::boolean) {
      fail(
          "a pack's padding would count in its statistics; take those of the graphs, before "
          "packing");
    }
    const std::int64_t width = transform::components_of(name, array);
    found[name] =
        moments_of(array.reshaped({std::ssize(array) / std::max<std::int64_t>(width, 1), width}));
  }
  return found;
}

void merge_into(ColumnMoments& all, const ColumnMoments& more) {
  for (const auto& [name, moments] : more) {
    std::vector<Moments>& own = all.try_emplace(name, moments.size()).first->second;
    if (own.size() != moments.size()) {
      fail("its {} has {} components along the last axis, and an earlier item's has {}",
           excerpt(name), moments.size(), own.size());
    }
    for (std::size_t i = 0; i < own.size(); ++i) own[i].merge(moments[i]);
  }
}

ColumnStatistics statistics_of(const std::vector<Moments>& components) {
  ColumnStatistics all;
  for (const Moments& each : components) {
    const auto if_any = [&](double value) { return each.count > 0 ? value : NAN; };
    all.mean.push_back(if_any(each.mean));
    all.std.push_back(if_any(each.deviation()));
    all.min.push_back(if_any(each.min));
    all.max.push_back(if_any(each.max));
  }
  return all;
}

}  // namespace

Statistics statistics(const Source& source, const std::vector<std::string>& columns,
                      const WarningHandler& on_warning) {
  if (columns.empty()) fail("statistics needs the name of at least one column");
  if (source.size() == 0) fail("the source has no items, and so no statistics");
  constexpr std::int64_t round = 256;
  ColumnMoments all;
  for (std::int64_t first = 0; first < source.size(); first += round) {
    std::vector<std::pair<ColumnMoments, pipeline::Attempt>> items(
        std::min(round, source.size() - first));
    const auto measure = [&](std::size_t i) {
      const std::int64_t index = first + static_cast<std::int64_t>(i);
      const ProgressScope progress("statistics",
                                   static_cast<double>(index) / static_cast<double>(source.size()));
      report_progress("statistics", 0);
      auto& attempt = items[i].second;
      attempt.run([&] { items[i].first = moments_of_item(source, index, columns); });
      if (attempt.error) throw ItemError(index, source.name_of(index), attempt.error);
    };
    if (source.impl().traits().on_calling_thread) {
      for (std::size_t i = 0; i < items.size(); ++i) measure(i);
    } else {
      parallel_for("statistics", items.size(), measure);
    }
    for (std::int64_t index = first; auto& item : items) {
      auto& attempt = item.second;
      if (on_warning) std::ranges::for_each(attempt.warnings, std::cref(on_warning));
      attempt.run([&] { merge_into(all, item.first); });
      if (attempt.error) throw ItemError(index, source.name_of(index), attempt.error);
      ++index;
    }
  }
  Statistics result;
  for (const auto& [name, components] : all) result[name] = statistics_of(components);
  return result;
}

}  // namespace headrace
