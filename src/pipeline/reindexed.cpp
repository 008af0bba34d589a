// Sources that only remap the indices of another source: take, select and repeat.

#include <algorithm>

#include "base/fail.hpp"
#include "pipeline/keys.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

using namespace pipeline;

class Reindexed final : public Staged {
 public:
  Reindexed(const Source& source, Reindexing reindexing)
      : Staged(resized(source.impl().traits(), reindexing.size), source),
        reindexing_(std::move(reindexing)) {}

  Pending start(const Item& item) const override {
    return pipeline::start(model(), reindexing_.route(item));
  }

  Batch gather(std::span<const Item> items) const override {
    std::vector<Item> routed(items.size());
    std::ranges::transform(items, routed.begin(), std::cref(reindexing_.route));
    return model().impl().gather(routed);
  }

  std::shared_ptr<const void> prepare(const Item& item) const override {
    return model().impl().prepare(reindexing_.route(item));
  }

  std::uint64_t fingerprint() const override {
    return Fingerprint(reindexing_.rule.bits(), traits().size, model().impl().fingerprint()).bits();
  }

  Lineage lineage() const override {
    Lineage own = model().impl().lineage();
    reindexing_.adapt(own);
    own.period = std::min(own.period, traits().size);
    own.add_origins = [this, inner = std::move(own.add_origins)](auto index, auto& origins) {
      inner(inner_index(index), origins);
    };
    return own;
  }

  std::string name_of(std::int64_t index) const override {
    return model().name_of(inner_index(index));
  }

  Description describe(std::int64_t index) const override {
    return model().impl().describe(inner_index(index));
  }

 private:
  static Traits resized(Traits traits, std::int64_t size) {
    traits.size = size;
    return traits;
  }

  std::int64_t inner_index(std::int64_t index) const {
    return reindexing_.route({.index = index}).index;
  }

  Reindexing reindexing_;
};

}  // namespace

Source pipeline::reindexed(const Source& source, Reindexing reindexing) {
  return Source(std::make_shared<Reindexed>(source, std::move(reindexing)));
}

Source Source::take(std::int64_t count) const {
  if (count < 0) fail("cannot take {} items; the count cannot be negative", count);
  return reindexed(*this, {std::min(count, size()), Fingerprint("take"),
                           [](Item item) { return item; }, [](Lineage& /*same*/) {}});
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
  auto route = [chosen = std::move(indices)](Item item) {
    item.index = chosen[item.index];
    return item;
  };
  const auto adapt = [count](Lineage& lineage) {
    lineage.period = count;
    lineage.is_distinct = false;
  };
  return reindexed(*this, {count, rule, std::move(route), adapt});
}

Source Source::repeat(std::int64_t times) const {
  std::int64_t total = 0;
  if (times < 1) fail("cannot repeat a source {} times; the count must be at least 1", times);
  if (__builtin_mul_overflow(size(), times, &total)) {
    fail("{} items, {} times over, are too many to number", size(), times);
  }
  const auto route = [count = size()](Item item) {
    if (item.index >= count) {
      // Hashing `count` keeps this repeat's rounds apart from the rounds of a nested repeat.
      item.epoch = key_for(Use::round, item.epoch).child(count).child(item.index / count).bits();
      item.index %= count;
    }
    return item;
  };
  const auto adapt = [count = size()](Lineage& lineage) {
    if (count == 0 || count % lineage.period == 0) return;
    lineage.period = count;
    lineage.is_distinct = false;
  };
  return reindexed(*this, {total, Fingerprint("repeat"), route, adapt});
}

}  // namespace headrace
