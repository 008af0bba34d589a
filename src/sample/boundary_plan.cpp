#include <algorithm>
#include <bit>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "sample/classifier.hpp"
#include "sample/plan.hpp"
#include "sample/tiles.hpp"

namespace headrace::sample {
namespace {

/// Draws from the leaves' boundaries in proportion to area, and accepts the points that are on the
/// shape's boundary and selected.
class BoundaryPlan final : public Plan {
 public:
  BoundaryPlan(const shape::CompiledShape& shape, const PlanKey& key);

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

BoundaryPlan::BoundaryPlan(const shape::CompiledShape& shape, const PlanKey& key)
    : Plan(shape, key),
      patches_(patches_of(shape, key.parts, storage_)),
      classifier_(shape),
      tiles_(preclassified_tiles(shape, patches_, classifier_.flat())) {
  const bool all_even = std::ranges::all_of(patches_, &kernel::Patch::is_even);
  flat_.draws = 3 + shape.space().draws() + (all_even ? 0 : 1);
  flat_.boundary = {
      .patches = math::span_of(patches_), .all_even = all_even, .classifier = classifier_.flat()};
  weigh_tiles();

  const bool takes_whole_patches = shape.program().is_lone_leaf() && !criteria_.is_set();
  if (takes_whole_patches && !shape.program().leaves[0].varies()) {
    for (const kernel::Patch& patch : patches_) measure_ += area_of(shape, patch);
    flat_.acceptance_rate = patches_.empty() ? 0 : measure_ / total_weight_;
    flat_.accepts_all = all_even;
  } else {
    const double whole = total_weight_;
    if (!takes_whole_patches) narrow_tiles();
    if (!tiles_.empty()) guard_against_slivers(total_weight_, whole);
    flat_.acceptance_rate = tiles_.empty() ? 0 : precise_rate();
    measure_ = flat_.acceptance_rate * total_weight_;
  }
  if (flat_.acceptance_rate < least_rate) {
    fail<SamplingError>(
        "the shape has no boundary{}{}{}, or too little to find; faces that are buried or cut "
        "away do not count",
        key.parts.empty() ? "" : " in ", fmt::join(key.parts, ", "), criteria_.description());
  }
}

void BoundaryPlan::weigh_tiles() {
  starts_.assign(1, 0);
  for (const kernel::Tile& tile : tiles_)
    starts_.push_back(starts_.back() + weight_of(tile, patches_));
  total_weight_ = starts_.back();
  for (double& start : starts_) start /= total_weight_;

  guides_.resize(tiles_.empty() ? 0
                                : std::max<std::size_t>(4 * std::bit_floor(tiles_.size()), 256));
  for (std::uint32_t i = 0, tile = 0; i < guides_.size(); ++i) {
    while (starts_[tile + 1] <= static_cast<double>(i) / guides_.size()) ++tile;
    guides_[i] = tile;
  }
  flat_.boundary.tiles = math::span_of(tiles_);
  flat_.boundary.starts = math::span_of(starts_);
  flat_.boundary.guides = math::span_of(guides_);
}

/// Raises a low acceptance rate, such as criteria that select a small face of a large shape give.
void BoundaryPlan::narrow_tiles() {
  constexpr int most_rounds = 120;
  const std::size_t first_count = tiles_.size();
  for (int round = 0; round < most_rounds && !tiles_.empty(); ++round) {
    const double rate = rough_rate();
    const std::size_t most_tiles = first_count + (rate < 0.02 ? 32768 : 512);
    if (rate > 0.3 || tiles_.size() > most_tiles) return;
    const auto is_buried = [&](const kernel::Tile& tile) {
      return tile.verdict == kernel::Verdict::test_each && classifier_.buries(patches_[tile.patch]);
    };
    const bool changed = (round == 0 && std::erase_if(tiles_, is_buried) > 0) ||
                         refine(tiles_, shape_, patches_, criteria_);
    weigh_tiles();
    if (!changed) return;
  }
}

}  // namespace

std::shared_ptr<const Plan> plan_boundary(const shape::CompiledShape& shape, const PlanKey& key) {
  return std::make_shared<BoundaryPlan>(shape, key);
}

}  // namespace headrace::sample
