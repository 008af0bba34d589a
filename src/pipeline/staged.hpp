#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "headrace/source.hpp"

// An item is made in two stages, so that workers can prepare what a function that is bound to the
// calling thread will need.

namespace headrace::pipeline {

/// The second stage. It is called once, and borrows the source.
using Pending = std::function<Batch()>;

/// Does as much of an item's work as any thread may.
Pending start(const Source& source, const Item& item);

/// A source made from others. By default its items are made from those of `model`, and its batches
/// are like that one's.
class Staged : public Source::Impl {
 public:
  Staged(Traits traits, Source model) : Impl(traits), model_(std::move(model)) {}

  virtual Pending start(const Item& item) const = 0;

  Batch fetch(const Item& item) const final { return start(item)(); }
  std::uint64_t contents() const override { return model_.impl().contents(); }
  std::vector<std::string> part_names() const override { return model_.impl().part_names(); }
  Lineage lineage() const override { return model_.impl().lineage(); }
  std::string name_of(std::int64_t index) const override { return model_.name_of(index); }
  Batch collate(std::span<const Batch> items) const override {
    return model_.impl().collate(items);
  }
  void mark_filler(const Batch& batch, std::span<const bool> mask) const override {
    model_.impl().mark_filler(batch, mask);
  }

 protected:
  const Source& model() const { return model_; }

  /// Does the rest of an item's work now, unless it is bound to the calling thread.
  Pending as_far_as_allowed(Pending rest) const {
    if (traits().on_calling_thread) return rest;
    return [batch = rest()]() mutable { return std::move(batch); };
  }

 private:
  Source model_;
};

/// What came of work on one item.
class Attempt {
 public:
  /// Keeps the warnings, and an error that is the item's own. Anything else is thrown on, such as a
  /// lack of memory or a watcher's exception.
  void run(const std::function<void()>& work);

  std::exception_ptr error;
  std::vector<std::string> warnings;
};

}  // namespace headrace::pipeline
