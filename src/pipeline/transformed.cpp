// Sources that transform each item of another source: map and cache.

#include <unordered_map>

#include "base/brief_lock.hpp"
#include "base/fail.hpp"
#include "base/gpu.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

using namespace pipeline;

Source::Impl::Traits item_by_item(const Source& source, bool on_calling_thread) {
  Source::Impl::Traits traits = source.impl().traits();
  traits.gathers = false;
  traits.on_calling_thread |= on_calling_thread;
  return traits;
}

class Mapped final : public Staged {
 public:
  Mapped(const Source& source, std::function<Batch(Batch)> function, MapOptions options)
      : Staged(item_by_item(source, options.on_calling_thread), source),
        function_(std::move(function)),
        name_(std::move(options.name)) {}

  Pending start(const Item& item) const override {
    return as_far_as_allowed(
        [this, argument = pipeline::start(model(), item)] { return function_(argument()); });
  }

  std::uint64_t fingerprint() const override {
    return Fingerprint("map", name_, model().impl().fingerprint()).bits();
  }

 private:
  std::function<Batch(Batch)> function_;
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
  explicit Cached(const Source& source) : Staged(item_by_item(source, false), source) {}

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

Source Source::map(std::function<Batch(Batch)> function, MapOptions options) const {
  if (!function) fail("map needs a function, not an empty one");
  return Source(std::make_shared<Mapped>(*this, std::move(function), std::move(options)));
}

Source Source::cache() const { return Source(std::make_shared<Cached>(*this)); }

}  // namespace headrace
