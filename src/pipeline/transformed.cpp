// Sources that transform each item of another source: map, random_map and cache.

#include <unordered_map>

#include "base/brief_lock.hpp"
#include "base/fail.hpp"
#include "base/gpu.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/keys.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

using namespace pipeline;

Source::Impl::Traits item_by_item(const Source& source, Transformed::Options options = {}) {
  Source::Impl::Traits traits = source.impl().traits();
  traits.gathers = false;
  traits.on_calling_thread |= options.on_calling_thread;
  traits.ragged |= options.ragged;
  traits.random_stages += options.is_random ? 1 : 0;
  return traits;
}

class Mapped final : public Transformed {
 public:
  Mapped(const Source& source, std::function<Batch(Batch, std::uint64_t)> function,
         MapOptions options, bool is_random)
      : Transformed(source, {options.on_calling_thread, is_random}),
        function_(std::move(function)),
        kind_(is_random ? "random map" : "map"),
        name_(std::move(options.name)) {}

  std::uint64_t fingerprint() const override {
    return Fingerprint(kind_, name_, model().impl().fingerprint()).bits();
  }

 private:
  Batch transform(Batch columns, const Item& item) const override {
    return function_(std::move(columns), key_of(item).bits());
  }

  std::function<Batch(Batch, std::uint64_t)> function_;
  std::string_view kind_;
  std::string name_;
};

Batch deep_copy(const Batch& batch) {
  Batch copy;
  for (const auto& [name, array] : batch) {
    Array target = array_on(array.gpu(), array.dtype(), array.shape());
    copy_elements(array, target, 0);
    copy.set(name, std::move(target));
  }
  return copy;
}

class Cached final : public Staged {
 public:
  explicit Cached(const Source& source) : Staged(item_by_item(source), source) {}

  Pending start(const Item& item) const override {
    // Always epoch 0's item: the first epoch to ask could differ between ranks, or after resuming.
    const Item first{.index = item.index, .seed = item.seed, .held_out = item.held_out};
    const std::uint64_t key = first.item_seed();
    Pending make = find(key) == nullptr ? pipeline::start(model(), first) : nullptr;
    return [this, key, make = std::move(make)] {
      const Batch* kept = find(key);
      return deep_copy(kept != nullptr ? *kept : keep(key, make()));
    };
  }

  std::uint64_t fingerprint() const override {
    return Fingerprint("cache", model().impl().fingerprint()).bits();
  }

 private:
  const Batch* find(std::uint64_t key) const {
    const auto lock = brief_lock(this);
    const auto found = items_.find(key);
    return found == items_.end() ? nullptr : &found->second;
  }

  const Batch& keep(std::uint64_t key, Batch&& batch) const {
    const auto lock = brief_lock(this);
    return items_.try_emplace(key, std::move(batch)).first->second;
  }

  /// Entries never change or move, so a pointer to one stays valid outside the lock.
  mutable std::unordered_map<std::uint64_t, Batch> items_;
};

}  // namespace

Transformed::Transformed(const Source& model, Options options)
    : Staged(item_by_item(model, options), model) {}

Pending Transformed::start(const Item& item) const {
  Pending rest = [this, item, columns = pipeline::start(model(), item)] {
    return transform(columns(), item);
  };
  if (traits().on_calling_thread) return rest;
  return [batch = rest()]() mutable { return std::move(batch); };
}

Description Transformed::describe(std::int64_t index) const {
  Description description = Staged::describe(index);
  for (PointSet& points : description.point_sets) points.moments = nullptr;
  return description;
}

Key Transformed::key_of(const Item& item) const {
  return key_for(Use::transform, item.item_seed()).child(traits().random_stages);
}

Source Source::map(std::function<Batch(Batch)> function, MapOptions options) const {
  if (!function) fail("map needs a function, not an empty one");
  auto unseeded = [function = std::move(function)](Batch columns, std::uint64_t /*seed*/) {
    return function(std::move(columns));
  };
  return Source(std::make_shared<Mapped>(*this, std::move(unseeded), std::move(options), false));
}

Source Source::random_map(std::function<Batch(Batch, std::uint64_t)> function,
                          MapOptions options) const {
  if (!function) fail("random_map needs a function, not an empty one");
  return Source(std::make_shared<Mapped>(*this, std::move(function), std::move(options), true));
}

Source Source::cache() const { return Source(std::make_shared<Cached>(*this)); }

}  // namespace headrace
