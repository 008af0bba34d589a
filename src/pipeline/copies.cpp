#include "pipeline/copies.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/fail.hpp"
#include "base/parity_forest.hpp"
#include "base/progress.hpp"

namespace headrace::pipeline {
namespace {

constexpr std::int64_t most_items_to_compare = std::int64_t{1} << 27;

/// Calls `visit(index, origins)` for the items of one period, until it returns false.
template <class Visit>
void visit_origins(const Lineage& lineage, const Visit& visit) {
  std::vector<std::uint64_t> origins;
  for (std::int64_t index = 0; index < lineage.period; ++index) {
    if (index % 256 == 0) {
      report_progress("splitting",
                      static_cast<double>(index) / static_cast<double>(lineage.period));
    }
    origins.clear();
    lineage.add_origins(index, origins);
    if (!visit(index, origins)) return;
  }
}

std::vector<std::uint64_t> origins_of_all(const Lineage& lineage) {
  std::vector<std::uint64_t> common;
  visit_origins(lineage, [&](std::int64_t index, const std::vector<std::uint64_t>& origins) {
    if (index == 0) common = origins;
    std::erase_if(common, [&](auto origin) { return std::ranges::count(origins, origin) == 0; });
    return !common.empty();
  });
  return common;
}

}  // namespace

std::int64_t Copies::group_count() const {
  return groups.empty() ? period : std::ranges::max(groups) + 1;
}

Copies find_copies(const Lineage& lineage) {
  if (lineage.is_distinct || lineage.period <= 1) return {lineage.period};
  if (lineage.period > most_items_to_compare) {
    fail(
        "{} items are too many to search for copies, which must stay in one part; split the "
        "sources first, and then repeat and join the parts",
        lineage.period);
  }
  const std::vector<std::uint64_t> common = origins_of_all(lineage);
  ParityForest sets(lineage.period);
  std::unordered_map<std::uint64_t, std::int64_t> first_item_with;
  std::int64_t first_plain_item = -1;  // The first item that has only the common origins.
  visit_origins(lineage, [&](std::int64_t index, std::vector<std::uint64_t>& origins) {
    std::erase_if(origins, [&](auto origin) { return std::ranges::count(common, origin) > 0; });
    for (const std::uint64_t origin : origins) {
      sets.join(index, first_item_with.try_emplace(origin, index).first->second);
    }
    if (origins.empty()) {
      if (first_plain_item < 0) first_plain_item = index;
      sets.join(index, first_plain_item);
    }
    return true;
  });
  if (first_item_with.empty()) return {1};

  Copies copies{lineage.period, std::vector<std::int64_t>(lineage.period)};
  std::int64_t count = 0;
  for (std::int64_t index = 0; index < lineage.period; ++index) {
    const std::int64_t least = sets.find(index).root;
    copies.groups[index] = least == index ? count++ : copies.groups[least];
  }
  if (count == 1) {
    fail(
        "the items are all linked by shapes, rows or graphs that they share, so any split would "
        "put one of those in two parts; split the sources first, and then combine the parts");
  }
  if (count == lineage.period) copies.groups = {};
  return copies;
}

}  // namespace headrace::pipeline
