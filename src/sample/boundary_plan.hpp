#pragma once

#include <vector>

#include "sample/classifier.hpp"
#include "sample/plan.hpp"

namespace headrace::sample {

/// Draws from the leaves' boundaries in proportion to area, and accepts the points that are on the
/// shape's boundary and selected.
class BoundaryPlan final : public Plan {
 public:
  /// The members of a request that decide the plan.
  struct Key {
    std::vector<std::string> parts;
    Condition criteria;

    friend bool operator==(const Key&, const Key&) = default;
  };

  /// Throws SamplingError if nothing is selected.
  BoundaryPlan(const shape::CompiledShape& shape, const Key& key);

 private:
  void weigh_tiles();
  void narrow_tiles();

  shape::Storage storage_;
  std::vector<kernel::Patch> patches_;
  Classifier classifier_;
  // As in kernel::BoundaryPlan.
  std::vector<kernel::Tile> tiles_;
  std::vector<double> starts_;
  std::vector<std::uint32_t> guides_;
  double total_weight_ = 0;
};

}  // namespace headrace::sample
