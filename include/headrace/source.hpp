#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "headrace/batch.hpp"
#include "headrace/lineage.hpp"

namespace headrace {

namespace pipeline {
struct Description;
}

/// The address of an item. A source's result depends on this alone.
struct Item {
  std::int64_t index = 0;
  std::uint64_t seed = 0;
  /// Tells one pass over the items from another. `repeat` hashes it, so it is no count.
  std::uint64_t epoch = 0;
  /// Another value gives other points of the same item, as filler needs. A cache ignores it.
  std::uint64_t draw = 0;
  /// The points are for evaluation, and unrelated to those of any item that is not held out.
  bool held_out = false;

  /// For choices that all items of a pass must agree on, such as which graphs share a pack.
  std::uint64_t epoch_seed() const;
  /// For the item's own random numbers.
  std::uint64_t item_seed() const;
};

/// An item could not be made. The message names it. Python sees the cause's own type.
class ItemError : public std::runtime_error {
 public:
  /// `cause` holds a std::exception.
  ItemError(std::int64_t index, const std::string& source_name, std::exception_ptr cause);

  std::int64_t index() const noexcept { return index_; }
  /// Such as "item 7 (pump.stl)".
  const std::string& label() const noexcept { return label_; }
  const std::exception_ptr& cause() const noexcept { return cause_; }

 private:
  std::int64_t index_;
  std::string label_;
  std::exception_ptr cause_;
};

struct ItemWarning {
  enum class Kind : std::uint8_t { repaired, skipped };

  Kind kind;
  std::string message;
};

/// Called on the thread that asked for the item or the batch.
using WarningHandler = std::function<void(const ItemWarning&)>;

struct MapOptions {
  /// Tells this function from others, so that a loader can refuse another pipeline's state.
  std::string name{};
  /// Keeps the function off a loader's workers, which still prepare its arguments.
  bool on_calling_thread = false;
};

/// Numbered items, each a Batch. It is immutable, cheap to copy and safe to share between threads.
class Source {
 public:
  class Impl;
  explicit Source(std::shared_ptr<const Impl> impl);

  std::int64_t size() const;
  /// The arrays belong to the caller. Throws InvalidInput for an index out of range, and ItemError.
  Batch fetch(const Item& item, const WarningHandler& on_warning = {}) const;
  /// What the item is made from, such as a path. It may be empty.
  std::string name_of(std::int64_t index) const;

  // An item is the same after take, select and split as before, though its index changes.

  /// The first `count` items, or all if there are fewer.
  Source take(std::int64_t count) const;
  Source select(std::vector<std::int64_t> indices) const;
  /// Random disjoint parts that hold every item between them. The fractions sum to 1.
  ///
  /// The copies of a shape, row or graph stay in one part, unless all items are copies of one.
  /// Throws InvalidInput if no such split exists, as for packs of graphs.
  std::vector<Source> split(const std::vector<double>& fractions, std::uint64_t seed = 0) const;
  /// The same without regard to copies. Pickles of format 1 hold parts that were made so.
  std::vector<Source> split_by_index(const std::vector<double>& fractions,
                                     std::uint64_t seed = 0) const;
  /// All items, `times` over. Each round draws fresh points.
  Source repeat(std::int64_t times) const;
  /// Gives every epoch the items of epoch 0, and keeps each in memory once it is made.
  Source cache() const;
  /// Applies `function` to each item. Workers may call it from several threads at once.
  Source map(std::function<Batch(Batch)> function, MapOptions options = {}) const;
  /// As map, with a seed for the function's own random numbers. It depends on the loader's seed,
  /// the epoch and the item, and is unrelated to the points and to any other random_map's seed.
  Source random_map(std::function<Batch(Batch, std::uint64_t seed)> function,
                    MapOptions options = {}) const;

  const Impl& impl() const { return *impl_; }

 private:
  std::shared_ptr<const Impl> impl_;
};

/// The sources' items, end to end.
Source concatenate(std::vector<Source> sources);

/// Item i holds item i of each source, with its columns named "name/column". The sources must be of
/// one size. They draw unrelated points.
Source side_by_side(std::vector<std::pair<std::string, Source>> sources);

/// Item i holds row i of each array. The arrays are shared, and must not change.
Source array_source(Batch arrays);

/// Derive from this to make a new kind of source. Members are called from many threads at once.
class Source::Impl {
 public:
  struct Traits {
    std::int64_t size = 0;
    /// Items differ in shape, so `collate` joins them, and a last batch is left short.
    bool ragged = false;
    /// `gather` is faster than fetching the items one by one.
    bool gathers = false;
    /// A loader's workers must not call `fetch`.
    bool on_calling_thread = false;
    /// It gathers, and `prepare` does enough to be worth a task for each item.
    bool prepares = false;
    /// How many random transforms an item has been through. It keeps their seeds apart.
    int random_stages = 0;
  };

  explicit Impl(Traits traits) : traits_(traits) {}
  virtual ~Impl() = default;
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  const Traits& traits() const { return traits_; }

  /// Arrays that nothing else keeps. The index is in range. A std::runtime_error or
  /// std::logic_error is laid to this item, and a loader may skip it.
  virtual Batch fetch(const Item& item) const = 0;
  /// A hash of all that decides the items, the same in every process and release.
  virtual std::uint64_t fingerprint() const = 0;
  /// A hash of the files that the fingerprint knows by name alone, or 0 if there are none. It may
  /// read them all.
  virtual std::uint64_t contents() const;
  /// The names that the items' column part indexes, if they have one. `concatenate` refuses sources
  /// that disagree.
  virtual std::vector<std::string> part_names() const { return {}; }
  /// By default each item is a thing of its own, which sources of the same fingerprint share.
  virtual Lineage lineage() const;
  virtual std::string name_of(std::int64_t index) const;
  /// For the library's own use: what transforms must know of an item. By default it is nothing.
  virtual pipeline::Description describe(std::int64_t index) const;

  /// Joins one or more items, by default along a new first axis. Override it only if ragged.
  virtual Batch collate(std::span<const Batch> items) const;
  /// The same as collating the fetched items, which is the default.
  virtual Batch gather(std::span<const Item> items) const;
  /// Does the work for one item that `gather` would otherwise do, on any thread. A loader holds the
  /// result until it has gathered the item, and leaves any error for `gather` to report.
  virtual std::shared_ptr<const void> prepare(const Item& /*item*/) const { return nullptr; }
  /// Is shown a batch whose `mask` is false somewhere, to clear any masks or weights of its own.
  virtual void mark_filler(const Batch& batch, std::span<const bool> mask) const;

 protected:
  /// Within `fetch`, tells the user of a repair. A loader passes each message on once.
  static void warn(std::string message);

 private:
  Traits traits_;
};

}  // namespace headrace
