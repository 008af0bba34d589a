#include "pipeline/step.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "pipeline/keys.hpp"

namespace headrace::pipeline {

Step::Step(const Schedule& schedule, Cursor cursor)
    : schedule_(schedule),
      cursor_(cursor),
      rows_(schedule.rows(cursor.position)),
      index_(DType::int64, {static_cast<std::int64_t>(rows_)}),
      slots_(traits().gathers ? 0 : rows_),
      prepared_(traits().gathers && traits().prepares ? rows_ : 0),
      stack_(rows_) {
  if (schedule.options().shuffle) {
    order_.emplace(source().size(),
                   key_for(Use::order, schedule.options().seed).child(cursor.epoch));
  }
}

std::int64_t Step::position_of(std::size_t row) const {
  return schedule_.first_row(cursor_.position) + static_cast<std::int64_t>(row);
}

/// Filler rows wrap round to the start of the epoch's order, and their points depend on their
/// position. Filler is therefore the same however the step is sharded.
Item Step::item_for(std::size_t row) const {
  const std::int64_t position = position_of(row);
  const std::int64_t wrapped = is_filler(row) ? position % source().size() : position;
  const LoaderOptions& options = schedule_.options();
  return {.index = order_ ? (*order_)(wrapped) : wrapped,
          .seed = options.seed,
          .epoch = options.same_points ? 0 : static_cast<std::uint64_t>(cursor_.epoch),
          .draw = is_filler(row) ? filler_draw(row) : 0,
          .held_out = options.same_points && !options.has_own_seed};
}

void Step::run(std::size_t task) {
  if (!traits().gathers) return start_row(task);
  if (prepared_.empty()) return gather_or_start_rows();
  Attempt().run([&] { prepared_[task] = source().impl().prepare(item_for(task)); });
}

void Step::gather_or_start_rows() {
  if (!traits().on_calling_thread && gather()) return;
  slots_.resize(rows_);  // Fetching one at a time shows which item is at fault.
  for (std::size_t row = 0; row < rows_; ++row) start_row(row);
}

bool Step::gather() {
  std::vector<Item> items(rows_);
  const std::span<std::int64_t> index = index_.values<std::int64_t>();
  for (std::size_t row = 0; row < rows_; ++row) {
    items[row] = item_for(row);
    index[row] = is_filler(row) ? -1 : items[row].index;
  }
  Attempt attempt;
  attempt.run([&] { result_.batch = source().impl().gather(items); });
  if (attempt.error) return false;
  result_.warnings = std::move(attempt.warnings);
  return true;
}

void Step::start_row(std::size_t row) {
  report_progress("loading", static_cast<double>(row) / static_cast<double>(rows_));
  const Item item = item_for(row);
  index_.values<std::int64_t>()[row] = is_filler(row) ? -1 : item.index;
  slots_[row].attempt.run([&] {
    if (traits().on_calling_thread) {
      slots_[row].pending = start(source(), item);
    } else {
      accept(row, source().impl().fetch(item));
    }
  });
}

void Step::accept(std::size_t row, Batch item) {
  if (traits().ragged) {
    slots_[row].item = std::move(item);
    return;
  }
  try {
    stack_.put(row, item);
  } catch (const InvalidInput&) {
    slots_[row].mismatched = true;
    throw;
  }
}

/// Fills a row with the first working item of a fixed permutation. A neighbour in the batch would
/// depend on the sharding, and a neighbour in the source is likely to be faulty too.
bool Step::substitute(std::size_t row) {
  const Permutation candidates(source().size(), key_for(Use::substitutes, 0));
  Item item = item_for(row);
  item.draw = filler_draw(row);
  for (std::int64_t i = 0; i < std::min<std::int64_t>(source().size(), 10'000); ++i) {
    report_progress("loading", 1);
    item.index = candidates(i);
    Attempt attempt;
    attempt.run([&] { accept(row, source().impl().fetch(item)); });
    if (!attempt.error) return true;
  }
  return false;
}

void Step::finish_row(std::size_t row) {
  Slot& slot = slots_[row];
  if (slot.pending) slot.attempt.run([&] { accept(row, slot.pending()); });
  std::ranges::move(slot.attempt.warnings, std::back_inserter(result_.warnings));
  if (!slot.attempt.error) return;

  const std::int64_t index = item_for(row).index;
  ItemError error(index, source().name_of(index), slot.attempt.error);
  // A faulty item is reported in its own row, and not again when it serves as filler.
  const bool may_skip = schedule_.options().skip_errors || is_filler(row);
  if (!may_skip || slot.mismatched || !substitute(row)) {
    error_ = std::move(error);
  } else if (!is_filler(row)) {
    result_.warnings.push_back(
        {ItemWarning::Kind::skipped, fmt::format("skipped {}", error.what())});
    index_.values<std::int64_t>()[row] = -1;
  }
}

void Step::collate_rows() {
  std::vector<Batch> items(rows_);
  for (std::size_t row = 0; row < rows_; ++row) items[row] = std::move(slots_[row].item);
  try {
    result_.batch = source().impl().collate(items);
  } catch (const InvalidInput&) {
    // Blame the first item that cannot be collated with the item in row 0.
    for (std::size_t row = 0; row < rows_; ++row) {
      Attempt attempt;
      attempt.run([&] { source().impl().collate(std::array{items.front(), items[row]}); });
      if (!attempt.error) continue;
      const std::int64_t index = item_for(row).index;
      error_.emplace(index, source().name_of(index), attempt.error);
      return;
    }
    throw;
  }
}

void Step::assemble() {
  for (std::size_t row = 0; row < slots_.size() && !error_; ++row) finish_row(row);
  if (!error_ && !slots_.empty() && traits().ragged) collate_rows();
  if (error_) return;
  Batch& batch = result_.batch;
  if (!slots_.empty() && !traits().ragged) batch = std::move(stack_).finish();

  for (const char* name : {"index", "mask"}) {
    if (batch.find(name) != nullptr) {
      fail("the source has a column '{}', and the loader adds one of that name; rename it", name);
    }
  }
  Array mask(DType::boolean, index_.shape());
  const std::span<bool> real = mask.values<bool>();
  std::ranges::transform(index_.values<std::int64_t>(), real.begin(),
                         [](std::int64_t index) { return index >= 0; });
  if (std::ranges::count(real, false) > 0) source().impl().mark_filler(batch, real);
  batch.set("index", std::move(index_));
  batch.set("mask", std::move(mask));
}

void Step::assemble_if_allowed() {
  if (!prepared_.empty()) gather_or_start_rows();
  prepared_.clear();
  if (!traits().on_calling_thread) assemble();
}

Step::Result Step::finish() {
  if (traits().on_calling_thread) assemble();
  if (error_) throw ItemError(*error_);
  return std::move(result_);
}

}  // namespace headrace::pipeline
