#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <variant>

#include "headrace/loader.hpp"

namespace headrace {

enum class Split : std::uint8_t { train, val, test };

/// The options that a split's loader takes from `shared`. Validation and test drop no item. Each
/// draws the same points in every epoch, and they differ from the points of any other split.
LoaderOptions options_for(Split split, LoaderOptions shared);

struct SplitOptions {
  /// Nothing, a source, or a function that makes one when the split is first needed.
  std::variant<std::monostate, Source, std::function<Source()>> dataset{};
  std::int64_t batch_size = 1;
  bool shuffle = false;
};

struct DataModuleOptions {
  SplitOptions train{}, val{}, test{};
  /// Options for all three splits. Leave batch_size and shuffle unset here: each split has its own.
  LoaderOptions shared{};
};

/// Loaders for training, validation and test, each made on first use. It is not thread-safe.
class DataModule {
 public:
  explicit DataModule(DataModuleOptions options);

  bool has(Split split) const;
  /// Throws InvalidInput if the split has no dataset.
  Loader& loader(Split split);

  /// The training loader's state or, until that loader is made, any state given to `load_state`.
  /// Validation and test have no state: they always start from the beginning.
  std::optional<LoaderState> state() const;
  /// Resumes training. The state is checked now if the training loader exists, else when it is
  /// made.
  void load_state(const LoaderState& state);

 private:
  const SplitOptions& of(Split split) const;

  DataModuleOptions options_;
  std::array<std::optional<Loader>, 3> loaders_;
  std::optional<LoaderState> awaiting_;
};

}  // namespace headrace
