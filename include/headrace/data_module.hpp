#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <variant>

#include "headrace/loader.hpp"

namespace headrace {

enum class Split : std::uint8_t { train, val, test };

/// The options that a split's loader takes from `shared`. Validation and test drop no item, and
/// draw the same points every epoch, which are not those of any other split.
LoaderOptions options_for(Split split, LoaderOptions shared);

struct SplitOptions {
  /// Nothing, a source, or a function that makes one when the split is first needed.
  std::variant<std::monostate, Source, std::function<Source()>> dataset{};
  std::int64_t batch_size = 1;
  bool shuffle = false;
};

struct DataModuleOptions {
  SplitOptions train{}, val{}, test{};
  /// For all three. Leave its batch_size and shuffle alone: each split has its own.
  LoaderOptions shared{};
};

/// Loaders for training, validation and test, each made on first use. It is for one thread.
class DataModule {
 public:
  explicit DataModule(DataModuleOptions options);

  bool has(Split split) const;
  /// Throws InvalidInput if the split has no dataset.
  Loader& loader(Split split);

  /// The training loader's, if it has been made or a state awaits it. Evaluation starts afresh.
  std::optional<LoaderState> state() const;
  /// It is checked now if the training loader has been made, and otherwise then.
  void load_state(const LoaderState& state);

 private:
  const SplitOptions& of(Split split) const;

  DataModuleOptions options_;
  std::array<std::optional<Loader>, 3> loaders_;
  std::optional<LoaderState> awaiting_;
};

}  // namespace headrace
