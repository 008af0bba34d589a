#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "headrace/source.hpp"
#include "pipeline/description.hpp"
#include "pipeline/fingerprint.hpp"

// An item is made in two stages. Workers run the first, and leave to the second any function that
// must run on the calling thread, as Python's functions must.

namespace headrace::pipeline {

/// The second stage. It is called once, and borrows the source.
using Pending = std::function<Batch()>;

/// The first stage: does the part of an item's work that may run on any thread.
Pending start(const Source& source, const Item& item);

/// A source derived from other sources. By default it takes its contents, lineage, item names,
/// descriptions, collation and marking of filler from the source `model`.
class Staged : public Source::Impl {
 public:
  Staged(Traits traits, Source model) : Impl(traits), model_(std::move(model)) {}

  virtual Pending start(const Item& item) const = 0;

  Batch fetch(const Item& item) const final { return start(item)(); }
  std::uint64_t contents() const override { return model_.impl().contents(); }
  std::vector<std::string> part_names() const override { return model_.impl().part_names(); }
  Lineage lineage() const override { return model_.impl().lineage(); }
  std::string name_of(std::int64_t index) const override { return model_.name_of(index); }
  Description describe(std::int64_t index) const override { return model_.impl().describe(index); }
  Batch collate(std::span<const Batch> items) const override {
    return model_.impl().collate(items);
  }
  void mark_filler(const Batch& batch, std::span<const bool> mask) const override {
    model_.impl().mark_filler(batch, mask);
  }

 protected:
  const Source& model() const { return model_; }

 private:
  Source model_;
};

/// A source that changes each item of `model`, on whichever thread has the item.
class Transformed : public Staged {
 public:
  struct Options {
    bool on_calling_thread = false;
    /// It calls `key_of`.
    bool is_random = false;
    /// It changes the items' sizes, and overrides `collate`.
    bool ragged = false;
  };

  Transformed(const Source& model, Options options);

  Pending start(const Item& item) const final;
  /// The model's description, but for the moments.
  Description describe(std::int64_t index) const override;

 protected:
  virtual Batch transform(Batch columns, const Item& item) const = 0;
  /// The address of this transform's random numbers for an item.
  Key key_of(const Item& item) const;
};

/// A mapping from the items of a new source to the items of an inner source.
struct Reindexing {
  std::int64_t size = 0;
  /// Identifies `route` in the new source's fingerprint.
  Fingerprint rule;
  std::function<Item(Item)> route;
  /// Turns the period and distinctness of the inner source's lineage into the new source's.
  std::function<void(Lineage&)> adapt;
};

Source reindexed(const Source& source, Reindexing reindexing);

/// The outcome of work on one item: its warnings, and perhaps an error.
class Attempt {
 public:
  /// Runs `work`, and records its warnings and any error that the item caused. Other exceptions
  /// propagate, such as std::bad_alloc, a GpuError or a Watcher's cancellation.
  void run(const std::function<void()>& work);

  std::exception_ptr error;
  std::vector<ItemWarning> warnings;
};

}  // namespace headrace::pipeline
