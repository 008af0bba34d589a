#include "base/columns.hpp"
#include "base/fail.hpp"
#include "headrace/source.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/stack.hpp"

namespace headrace {
namespace {

class Rows final : public Source::Impl {
 public:
  Rows(std::int64_t count, Batch arrays)
      : Impl({.size = count, .gathers = true}), arrays_(std::move(arrays)) {}

  Batch fetch(const Item& item) const override { return pipeline::only_row(gather({&item, 1})); }

  Batch gather(std::span<const Item> items) const override {
    const auto index_of = [&](std::int64_t row) { return items[row].index; };
    Batch batch;
    for (const auto& [name, array] : arrays_) {
      batch.set(name, gather_rows(array, std::ssize(items), index_of));
    }
    return batch;
  }

  std::uint64_t fingerprint() const override {
    return pipeline::Fingerprint("arrays", arrays_).bits();
  }

 private:
  Batch arrays_;
};

}  // namespace

Source array_source(Batch arrays) {
  if (arrays.empty()) fail("there are no arrays; give at least one, with a row for each item");
  const Batch::Entry& first = *arrays.begin();
  for (const auto& [name, array] : arrays) {
    if (array.shape().empty()) fail("'{}' is a scalar; it needs a row for each item", name);
    if (array.shape().front() != first.array.shape().front()) {
      fail("'{}' has {} rows and '{}' has {}; each array needs a row for each item", name,
           array.shape().front(), first.name, first.array.shape().front());
    }
  }
  const std::int64_t count = first.array.shape().front();
  return Source(std::make_shared<Rows>(count, std::move(arrays)));
}

}  // namespace headrace
