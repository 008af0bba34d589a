#pragma once

#include <optional>

#include "sample/cells.hpp"
#include "sample/leaf_cover.hpp"
#include "sample/plan.hpp"

namespace headrace::sample {

/// Draws from a proposal that covers the set, and accepts the points that are inside and selected.
class InteriorPlan final : public Plan {
 public:
  /// The members of a request that decide the plan.
  struct Key {
    std::optional<Bounds> bounds;
    bool flip;
    Condition criteria;
    /// Choosing among cells would scatter a low-discrepancy sequence, so it is a last resort.
    bool prefers_one_box;

    friend bool operator==(const Key&, const Key&) = default;
  };

  /// Throws SamplingError if the set is empty.
  InteriorPlan(const shape::CompiledShape& shape, const Key& key);

 private:
  /// The leaf, if the shape is nothing else, is the same in all rows, and has no criteria.
  const shape::Leaf* fixed_leaf() const;
  std::optional<shape::Leaf::Measure> known_measure() const;
  void propose_from(kernel::InteriorPlan proposal);
  /// Returns the proposal's volume.
  double choose_proposal(const Key& key);
  [[noreturn]] void fail_empty(const Key& key) const;

  Cells cells_;
  std::optional<LeafCover> cover_;
};

}  // namespace headrace::sample
