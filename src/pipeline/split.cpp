#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "base/fail.hpp"
#include "pipeline/copies.hpp"
#include "pipeline/keys.hpp"
#include "pipeline/permutation.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

using namespace pipeline;

void check_fractions(const std::vector<double>& fractions) {
  for (const double fraction : fractions) {
    if (!(fraction >= 0)) fail("a fraction is {}; each must be from 0 to 1", fraction);
  }
  const double sum = std::accumulate(fractions.begin(), fractions.end(), 0.0);
  if (!(std::abs(sum - 1) <= 1e-6)) {
    fail("the fractions sum to {}; they must sum to 1, as 0.8, 0.1, 0.1 do", sum);
  }
}

/// Divides `total` in proportion to `fractions`, by the largest remainder method.
std::vector<std::int64_t> apportion(std::int64_t total, const std::vector<double>& fractions) {
  const double sum = std::accumulate(fractions.begin(), fractions.end(), 0.0);
  std::vector<std::int64_t> counts;
  std::vector<double> remainders;
  std::int64_t left = total;
  for (const double fraction : fractions) {
    const double share = fraction / sum * static_cast<double>(total);
    counts.push_back(std::min(static_cast<std::int64_t>(share), left));
    remainders.push_back(fraction > 0 ? share - static_cast<double>(counts.back())
                                      : -std::numeric_limits<double>::infinity());
    left -= counts.back();
  }
  for (; left > 0; --left) {
    const auto largest = std::ranges::max_element(remainders);
    ++counts[largest - remainders.begin()];
    *largest -= 1;
  }
  return counts;
}

/// Each part's number of groups. A part that is due at least one item gets at least one group.
std::vector<std::int64_t> apportion_groups(std::int64_t groups, std::int64_t items,
                                           const std::vector<double>& fractions) {
  std::vector<std::int64_t> counts = apportion(groups, fractions);
  const std::vector<std::int64_t> item_counts = apportion(items, fractions);
  for (std::size_t part = 0; part < counts.size(); ++part) {
    if (counts[part] > 0 || item_counts[part] == 0) continue;
    const auto largest = std::ranges::max_element(counts);
    if (*largest == 1) {
      fail(
          "the {} items are copies of only {}, and the copies of one stay in one part; ask for {} "
          "parts or fewer",
          items, groups, groups);
    }
    --*largest;
    counts[part] = 1;
  }
  return counts;
}

/// Splits a source that repeats `period` distinct items a whole number of times, with no table.
std::vector<Source> split_rounds(const Source& source, std::int64_t period,
                                 const std::vector<std::int64_t>& counts, std::uint64_t seed) {
  const Permutation order(period, key_for(Use::split, seed));
  const std::int64_t rounds = period == 0 ? 1 : source.size() / period;
  std::vector<Source> parts;
  for (std::int64_t first = 0; const std::int64_t count : counts) {
    const auto route = [=](Item item) {
      item.index = order(first + item.index % count) + item.index / count * period;
      return item;
    };
    const auto adapt = [=](Lineage& lineage) {
      if (lineage.period <= 1) return;
      lineage.is_distinct &= lineage.period == period;
      lineage.period = count;
    };
    Fingerprint rule("split", seed, first);
    if (rounds > 1) rule.add(period);
    parts.push_back(reindexed(source, {count * rounds, rule, route, adapt}));
    first += count;
  }
  return parts;
}

/// The part that holds these items of the first period, and their copies in the later ones.
Source part_with(const Source& source, std::int64_t period, std::vector<std::int64_t> members) {
  // The last period may be cut short. The members that it still has are put first.
  const auto in_last = [rest = source.size() % period](std::int64_t index) { return index < rest; };
  const std::int64_t count = std::ssize(members);
  const std::int64_t size =
      source.size() / period * count + std::ranges::count_if(members, in_last);
  std::ranges::stable_partition(members, in_last);
  Fingerprint rule("split groups", period);
  rule.add_each(members);
  const auto adapt = [count](Lineage& lineage) { lineage.period = count; };
  auto route = [=, members = std::move(members)](Item item) {
    item.index = members[item.index % count] + item.index / count * period;
    return item;
  };
  return reindexed(source, {size, rule, std::move(route), adapt});
}

/// Assigns each group to a part, largest group first, by the Sainte-Laguë method: the part furthest
/// below its fraction of the items is next. Every part thus gets both large and small groups.
std::vector<std::size_t> assign_groups(const Source& source, const Copies& copies,
                                       const std::vector<double>& fractions, std::uint64_t seed) {
  const std::int64_t groups = copies.group_count();
  const std::vector<std::int64_t> counts = apportion_groups(groups, source.size(), fractions);
  std::vector<std::int64_t> sizes(groups), order(groups);
  for (std::int64_t index = 0; index < copies.period; ++index) {
    sizes[copies.group_of(index)] += (source.size() - index - 1) / copies.period + 1;
  }
  const Permutation shuffled(groups, key_for(Use::split, seed));
  for (std::int64_t place = 0; place < groups; ++place) order[place] = shuffled(place);
  std::ranges::stable_sort(order, std::greater(), [&](auto group) { return sizes[group]; });

  std::vector<std::size_t> part_of_group(groups);
  std::vector<std::int64_t> filled(fractions.size());
  std::int64_t left = groups;
  std::int64_t waiting = std::ranges::count_if(counts, [](auto count) { return count > 0; });
  for (const std::int64_t group : order) {
    std::size_t best = 0;
    double least = HUGE_VAL;
    for (std::size_t part = 0; part < fractions.size(); ++part) {
      // The last groups go to the parts that are still empty.
      if (counts[part] == 0 || (left == waiting && filled[part] > 0)) continue;
      const double quotient =
          static_cast<double>(2 * filled[part] + sizes[group]) / fractions[part];
      if (quotient < least) std::tie(least, best) = std::pair(quotient, part);
    }
    if (filled[best] == 0) --waiting;
    --left;
    filled[best] += sizes[group];
    part_of_group[group] = best;
  }
  return part_of_group;
}

std::vector<Source> split_groups(const Source& source, const Copies& copies,
                                 const std::vector<double>& fractions, std::uint64_t seed) {
  const std::vector<std::size_t> part_of_group = assign_groups(source, copies, fractions, seed);
  const Permutation shuffled(copies.period, key_for(Use::split, seed));
  std::vector<std::vector<std::int64_t>> members(fractions.size());
  for (std::int64_t place = 0; place < copies.period; ++place) {
    const std::int64_t index = shuffled(place);
    members[part_of_group[copies.group_of(index)]].push_back(index);
  }
  std::vector<Source> parts;
  parts.reserve(members.size());
  for (auto& own : members) parts.push_back(part_with(source, copies.period, std::move(own)));
  return parts;
}

}  // namespace

std::vector<Source> Source::split(const std::vector<double>& fractions, std::uint64_t seed) const {
  check_fractions(fractions);
  const Copies copies = find_copies(impl().lineage());
  if (size() == 0 || copies.period == 1) return split_by_index(fractions, seed);
  if (!copies.groups.empty() || size() % copies.period != 0) {
    return split_groups(*this, copies, fractions, seed);
  }
  return split_rounds(*this, copies.period, apportion_groups(copies.period, size(), fractions),
                      seed);
}

std::vector<Source> Source::split_by_index(const std::vector<double>& fractions,
                                           std::uint64_t seed) const {
  check_fractions(fractions);
  return split_rounds(*this, size(), apportion(size(), fractions), seed);
}

}  // namespace headrace
