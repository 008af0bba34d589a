#include "headrace/source.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "headrace/backend.hpp"
#include "pipeline/keys.hpp"
#include "pipeline/stack.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

thread_local pipeline::Attempt* current_attempt = nullptr;

std::string label_of(std::int64_t index, const std::string& name) {
  return name.empty() ? fmt::format("item {}", index) : fmt::format("item {} ({})", index, name);
}

std::string message_of(const std::exception_ptr& cause) {
  try {
    std::rethrow_exception(cause);
  } catch (const std::exception& error) {
    return error.what();
  }
}

void require_index(std::int64_t index, std::int64_t size) {
  if (index < 0 || index >= size) fail("there is no item {}; the source has {}", index, size);
}

}  // namespace

std::uint64_t Item::epoch_seed() const {
  return key_for(pipeline::Use::items, seed).child(epoch).bits();
}

std::uint64_t Item::item_seed() const {
  Key key = Key(epoch_seed()).child(index);
  if (draw != 0) key = key_for(pipeline::Use::draw, key.bits()).child(draw);
  if (held_out) key = key_for(pipeline::Use::held_out, key.bits());
  return key.bits();
}

ItemError::ItemError(std::int64_t index, const std::string& source_name, std::exception_ptr cause)
    : std::runtime_error(label_of(index, source_name) + ": " + message_of(cause)),
      index_(index),
      label_(label_of(index, source_name)),
      cause_(std::move(cause)) {}

Source::Source(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {
  constexpr std::int64_t most = std::int64_t{1} << 61;
  if (impl_ == nullptr) fail("a source needs an implementation, not null");
  if (size() < 0 || size() > most) fail("a source has 0 to 2^61 items, not {}", size());
}

std::int64_t Source::size() const { return impl_->traits().size; }

Batch Source::fetch(const Item& item, const WarningHandler& on_warning) const {
  require_index(item.index, size());
  Batch batch;
  pipeline::Attempt attempt;
  attempt.run([&] { batch = impl_->fetch(item); });
  if (attempt.error) throw ItemError(item.index, name_of(item.index), attempt.error);
  if (on_warning) std::ranges::for_each(attempt.warnings, std::cref(on_warning));
  return batch;
}

std::string Source::name_of(std::int64_t index) const {
  require_index(index, size());
  return impl_->name_of(index);
}

std::uint64_t Source::Impl::contents() const { return 0; }

Lineage Source::Impl::lineage() const {
  const std::uint64_t family = fingerprint();
  return {.period = traits().size,
          .is_distinct = true,
          .families = {family},
          .add_origins = [key = Key(family)](std::int64_t index, auto& origins) {
            origins.push_back(key.child(index).bits());
          }};
}

std::string Source::Impl::name_of(std::int64_t /*index*/) const { return {}; }

pipeline::Description Source::Impl::describe(std::int64_t /*index*/) const { return {}; }

Batch Source::Impl::collate(std::span<const Batch> items) const {
  pipeline::Stack stack(items.size());
  for (std::size_t row = 0; row < items.size(); ++row) stack.put(row, items[row]);
  return std::move(stack).finish();
}

Batch Source::Impl::gather(std::span<const Item> items) const {
  std::vector<Batch> fetched;
  fetched.reserve(items.size());
  for (const Item& item : items) fetched.push_back(fetch(item));
  return collate(fetched);
}

void Source::Impl::mark_filler(const Batch& /*batch*/, std::span<const bool> /*mask*/) const {}

void Source::Impl::warn(std::string message) {
  if (current_attempt == nullptr) return;
  current_attempt->warnings.push_back({ItemWarning::Kind::repaired, std::move(message)});
}

namespace pipeline {

Pending start(const Source& source, const Item& item) {
  const Source::Impl& impl = source.impl();
  if (const auto* staged = dynamic_cast<const Staged*>(&impl)) return staged->start(item);
  if (impl.traits().on_calling_thread) return [&impl, item] { return impl.fetch(item); };
  return [batch = impl.fetch(item)]() mutable { return std::move(batch); };
}

void Attempt::run(const std::function<void()>& work) {
  struct Scope {
    Attempt* outer;
    ~Scope() { current_attempt = outer; }
  } const scope{std::exchange(current_attempt, this)};

  const std::uint64_t cancellations = times_cancelled();
  try {
    work();
  } catch (const GpuError&) {
    throw;
  } catch (const std::exception& thrown) {
    const bool is_own = dynamic_cast<const std::runtime_error*>(&thrown) != nullptr ||
                        dynamic_cast<const std::logic_error*>(&thrown) != nullptr;
    if (!is_own || times_cancelled() != cancellations) throw;
    error = std::current_exception();
  }
}

}  // namespace pipeline
}  // namespace headrace
