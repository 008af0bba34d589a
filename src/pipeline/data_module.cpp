#include "headrace/data_module.hpp"

#include <utility>

#include "base/fail.hpp"
#include "pipeline/keys.hpp"

namespace headrace {
namespace {

constexpr std::array<const char*, 3> split_names{"train", "val", "test"};

constexpr std::size_t number_of(Split split) { return static_cast<std::size_t>(split); }

}  // namespace

LoaderOptions options_for(Split split, LoaderOptions shared) {
  if (split == Split::train) return shared;
  shared.seed = key_for(pipeline::Use::evaluation, shared.seed).child(number_of(split)).bits();
  shared.same_points = true;
  shared.has_own_seed = true;
  shared.drop_last = false;
  return shared;
}

DataModule::DataModule(DataModuleOptions options) : options_(std::move(options)) {
  if (options_.shared.batch_size != 1 || options_.shared.shuffle) {
    fail("batch_size and shuffle are not shared; set them for train, val and test");
  }
}

const SplitOptions& DataModule::of(Split split) const {
  return *std::array{&options_.train, &options_.val, &options_.test}[number_of(split)];
}

bool DataModule::has(Split split) const {
  return !std::holds_alternative<std::monostate>(of(split).dataset);
}

Loader& DataModule::loader(Split split) {
  std::optional<Loader>& kept = loaders_[number_of(split)];
  if (kept) return *kept;
  if (!has(split)) fail("the data module has no {} dataset", split_names[number_of(split)]);

  const SplitOptions& own = of(split);
  LoaderOptions options = options_for(split, options_.shared);
  options.batch_size = own.batch_size;
  options.shuffle = own.shuffle;
  const auto* source = std::get_if<Source>(&own.dataset);
  Loader made(source != nullptr ? *source : std::get<std::function<Source()>>(own.dataset)(),
              std::move(options));
  if (split == Split::train && awaiting_) made.load_state(*awaiting_);
  return kept.emplace(std::move(made));
}

std::optional<LoaderState> DataModule::state() const {
  const std::optional<Loader>& train = loaders_[number_of(Split::train)];
  return train ? train->state() : awaiting_;
}

void DataModule::load_state(const LoaderState& state) {
  std::optional<Loader>& train = loaders_[number_of(Split::train)];
  if (train) train->load_state(state);
  awaiting_ = state;
}

}  // namespace headrace
