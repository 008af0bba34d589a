#include "sample/plan.hpp"

namespace headrace::sample {

namespace {

using Plans = RecentCache<PlanKey, std::shared_ptr<const Plan>, 64>;

}  // namespace

std::size_t Plan::bytes() const {
  const kernel::BoundaryPlan& boundary = flat_.boundary;
  // The vectors may have grown to twice what they hold.
  return 2 * (flat_.interior.cells.corners.size * sizeof(math::Vec3d) +
              boundary.patches.size * sizeof(kernel::Patch) +
              boundary.tiles.size * (sizeof(kernel::Tile) + sizeof(double)) +
              boundary.guides.size * sizeof(std::uint32_t));
}

std::size_t bytes_of_plans(const shape::CompiledShape& shape) {
  const auto* const plans = shape.attachment.if_built();
  if (plans == nullptr) return 0;
  return static_cast<const Plans*>(plans->get())->sum([](const auto& plan) {
    return plan->bytes();
  });
}

void Plan::guard_against_slivers(double proposed, double whole) {
  if (!criteria_.has_equality() || rough_rate() * proposed >= 1e-3 * whole) return;
  criteria_.refuse_slivers();
  flat_.criteria = criteria_.flat();
}

std::shared_ptr<const Plan> plan_for(const shape::CompiledShape& shape,
                                     const SampleRequest& request) {
  const auto& plans = *static_cast<const Plans*>(
      shape.attachment.get([] { return std::make_shared<Plans>(); }).get());
  const bool in_volume = request.type == SampleType::volume;
  const PlanKey key{.in_volume = in_volume,
                    .criteria = {request.criteria},
                    .parts = request.parts,
                    .distance_to = in_volume && request.criteria ? request.distance_to
                                                                 : std::vector<std::string>(),
                    .bounds = narrowed(shape.bounds().bounds(), request.bounds, shape.dims()),
                    .flip = request.flip_interior,
                    .prefers_one_box = in_volume && request.sequence != Sequence::random};
  std::shared_ptr<const Plan> plan =
      *plans.get(key, [&] { return (in_volume ? plan_interior : plan_boundary)(shape, key); });
  if (request.dtype != DType::float32) return plan;

  plan->fits_float32.get([&] {
    require_float32_resolves(*plan);
    return true;
  });
  for (const double sigma : request.sigma) require_float32_resolves_offsets(*plan, sigma);
  return plan;
}

}  // namespace headrace::sample
