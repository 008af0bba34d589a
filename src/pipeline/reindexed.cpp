// Sources that only choose which of another's items to give: take, select, split and repeat.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/fail.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/keys.hpp"
#include "pipeline/permutation.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

using namespace pipeline;

class Reindexed final : public Staged {
 public:
  using Route = std::function<Item(Item)>;

  /// `rule` stands for `route` in the fingerprint.
  Reindexed(const Source& source, std::int64_t size, Fingerprint rule, Route route)
      : Staged(resized(source.impl().traits(), size), source),
        rule_(rule),
        route_(std::move(route)) {}

  Pending start(const Item& item) const override { return pipeline::start(model(), route_(item)); }

  Batch gather(std::span<const Item> items) const override {
    std::vector<Item> routed(items.size());
    std::ranges::transform(items, routed.begin(), std::cref(route_));
    return model().impl().gather(routed);
  }

  std::uint64_t fingerprint() const override {
    return Fingerprint(rule_.bits(), traits().size, model().impl().fingerprint()).bits();
  }

  std::string name_of(std::int64_t index) const override {
    return model().name_of(route_({.index = index}).index);
  }

 private:
  static Traits resized(Traits traits, std::int64_t size) {
    traits.size = size;
    return traits;
  }

  Fingerprint rule_;
  Route route_;
};

Source reindexed(const Source& source, std::int64_t size, Fingerprint rule,
                 Reindexed::Route route) {
  return Source(std::make_shared<Reindexed>(source, size, rule, std::move(route)));
}

/// Rounds each share of `total` down, then those up that lose most by it.
std::vector<std::int64_t> apportion(std::int64_t total, const std::vector<double>& fractions) {
  const double sum = std::accumulate(fractions.begin(), fractions.end(), 0.0);
  std::vector<std::int64_t> counts;
  std::vector<double> losses;
  std::int64_t left = total;
  for (const double fraction : fractions) {
    const double share = fraction / sum * static_cast<double>(total);
    counts.push_back(std::min(static_cast<std::int64_t>(share), left));
    losses.push_back(fraction > 0 ? share - static_cast<double>(counts.back())
                                  : -std::numeric_limits<double>::infinity());
    left -= counts.back();
  }
  for (; left > 0; --left) {
    const auto loser = std::ranges::max_element(losses);
    ++counts[loser - losses.begin()];
    *loser -= 1;
  }
  return counts;
}

}  // namespace

Source Source::take(std::int64_t count) const {
  if (count < 0) fail("cannot take {} items; the count cannot be negative", count);
  return reindexed(*this, std::min(count, size()), Fingerprint("take"),
                   [](Item item) { return item; });
}

Source Source::select(std::vector<std::int64_t> indices) const {
  for (const std::int64_t index : indices) {
    if (index < 0 || index >= size()) {
      fail("cannot select item {}; the source has {}", index, size());
    }
  }
  Fingerprint rule("select");
  rule.add_each(indices);
  const std::int64_t count = std::ssize(indices);
  return reindexed(*this, count, rule, [chosen = std::move(indices)](Item item) {
    item.index = chosen[item.index];
    return item;
  });
}

std::vector<Source> Source::split(const std::vector<double>& fractions, std::uint64_t seed) const {
  for (const double fraction : fractions) {
    if (!(fraction >= 0)) fail("a fraction is {}; each must be from 0 to 1", fraction);
  }
  const double sum = std::accumulate(fractions.begin(), fractions.end(), 0.0);
  if (!(std::abs(sum - 1) <= 1e-6)) {
    fail("the fractions sum to {}; they must sum to 1, as 0.8, 0.1, 0.1 do", sum);
  }
  const Permutation order(size(), key_for(Use::split, seed));
  std::vector<Source> parts;
  std::int64_t first = 0;
  for (const std::int64_t count : apportion(size(), fractions)) {
    parts.push_back(
        reindexed(*this, count, Fingerprint("split", seed, first), [order, first](Item item) {
          item.index = order(first + item.index);
          return item;
        }));
    first += count;
  }
  return parts;
}

Source Source::repeat(std::int64_t times) const {
  std::int64_t total = 0;
  if (times < 1) fail("cannot repeat a source {} times; the count must be at least 1", times);
  if (__builtin_mul_overflow(size(), times, &total)) {
    fail("{} items, {} times over, are too many to number", size(), times);
  }
  return reindexed(*this, total, Fingerprint("repeat"), [count = size()](Item item) {
    if (item.index >= count) {
      // The count tells this repeat's rounds from those of one within it.
      item.epoch = key_for(Use::round, item.epoch).child(count).child(item.index / count).bits();
      item.index %= count;
    }
    return item;
  });
}

}  // namespace headrace
