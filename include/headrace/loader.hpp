#pragma once

#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/batch.hpp"
#include "headrace/ranks.hpp"
#include "headrace/source.hpp"

namespace headrace {

namespace pipeline {
class Schedule;
}

struct LoaderOptions {
  /// Items in each step, on each rank.
  std::int64_t batch_size = 1;
  bool shuffle = false;
  /// Must be the same on all ranks.
  std::uint64_t seed = 0;
  /// Leaves out a last step that the items cannot fill on every rank.
  bool drop_last = false;
  /// Whichever is absent is found by find_shard, each time an epoch starts.
  std::optional<int> rank{}, world_size{};
  /// How many batches are prefetched. With 0, each batch is made when it is asked for.
  int prefetch = 2;
  /// The number of prefetch threads; get_num_threads() by default. 0 turns prefetching off.
  std::optional<int> num_workers{};
  /// Every epoch draws the same points. They are held out: no loader without this option draws
  /// them.
  bool same_points = false;
  /// Promises that no other loader has this seed, so that `same_points` need not hold its points
  /// out. options_for sets this for validation and test.
  bool has_own_seed = false;
  /// An item that fails is replaced by filler, with a warning, instead of raising an ItemError.
  bool skip_errors = false;
  WarningHandler on_warning{};
};

/// A loader's position, for resuming. It is the same on every rank.
struct LoaderState {
  static constexpr std::int64_t newest_version = 1;

  std::int64_t version = newest_version;
  // The fields from here to `same_points` must match the loader that takes the state.
  std::uint64_t fingerprint = 0;
  /// The hash from Source::Impl::contents. If it is 0, the files' contents are not checked.
  std::uint64_t contents = 0;
  std::int64_t items = 0;
  std::uint64_t seed = 0;
  bool shuffle = false;
  bool same_points = false;

  std::int64_t epoch = 0;
  /// How many of the epoch's items the ranks have received between them.
  std::int64_t delivered = 0;

  /// Versioned bytes.
  std::string serialize() const;
  static LoaderState deserialize(std::string_view bytes);
  /// Throws InvalidInput unless this release reads states of that version.
  static void require_version(std::int64_t found);

  friend bool operator==(const LoaderState&, const LoaderState&) = default;
};

/// Shuffles a source, shards it among ranks, and prefetches batches in order.
///
/// An epoch is one permutation of all items. A step takes the next `batch_size * world_size` of
/// them, and rank r the r-th slice. A batch has the items' columns, then `index` and `mask`. The
/// last step is padded with filler: real items with points of their own, whose index is -1 and mask
/// false. A ragged source's last step is left short, and only an empty rank gets filler.
///
/// Members may be called from any thread, and in a forked child.
class Loader {
 public:
  class Epoch;

  /// Throws InvalidInput for options out of range, and if an epoch would have no batch.
  explicit Loader(Source source, LoaderOptions options = {});
  Loader(Loader&&) noexcept = default;
  Loader& operator=(Loader&&) noexcept = default;
  ~Loader() = default;

  /// Fixes the rank for the epochs to come, for a caller that finds its rank in another way. If
  /// several worker processes load for this rank, each with a copy of the loader, `worker` says
  /// which one this is. Workers take the rank's steps round-robin. Throws as the constructor does.
  void set_shard(Shard shard, Shard worker = {});

  /// Steps in a whole epoch.
  std::int64_t size() const;
  /// Steps from the position that `state` gives to the end of that epoch.
  std::int64_t steps_left() const;

  /// Starts the epoch after the last one started, unless set_epoch or load_state chose another.
  Epoch next_epoch();
  /// Chooses the next epoch. A loaded state that is part way through that epoch keeps its position.
  void set_epoch(std::int64_t epoch);

  /// The position in the epoch that was started last. Once that epoch has reported its end, the
  /// position is the start of the next. The first call `with_contents` reads all the source's
  /// files.
  LoaderState state(bool with_contents = true) const;
  /// Makes the next epoch resume from `state`. Throws InvalidInput for another pipeline's state.
  void load_state(const LoaderState& state);

 private:
  class Core;

  std::shared_ptr<Core> core_;
};

/// The batches of one epoch, as a range to be read once. It may outlive its loader.
class Loader::Epoch {
 public:
  class Iterator {
   public:
    using value_type = Batch;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Epoch& epoch) : epoch_(&epoch), batch_(epoch.next()) {}
    const Batch& operator*() const { return *batch_; }
    Iterator& operator++() {
      batch_ = epoch_->next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !batch_; }

   private:
    Epoch* epoch_;
    std::optional<Batch> batch_;
  };

  /// The next batch, or nothing once the epoch is over. After an ItemError the next call gives the
  /// following batch. A Watcher may cancel the wait, and no batch is lost then.
  std::optional<Batch> next();

  Iterator begin() { return Iterator(*this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  friend Core;
  Epoch() = default;

  std::shared_ptr<Core> core_;
  std::shared_ptr<const pipeline::Schedule> schedule_;
  std::uint64_t ticket_ = 0;
  std::int64_t number_ = 0;
  std::int64_t position_ = 0;
};

}  // namespace headrace
