#include "sample/boundary_plan.hpp"
#include "sample/interior_plan.hpp"
#include "sample/plan.hpp"

namespace headrace::sample {
namespace {

struct Plans {
  RecentCache<BoundaryPlan::Key, BoundaryPlan, 32> boundary;
  RecentCache<InteriorPlan::Key, InteriorPlan, 32> interior;
};

}  // namespace

std::shared_ptr<const Plan> plan_for(const shape::CompiledShape& shape,
                                     const SampleRequest& request) {
  const auto& plans = *static_cast<const Plans*>(
      shape.attachment.get([] { return std::make_shared<Plans>(); }).get());
  std::shared_ptr<const Plan> plan;
  if (request.type == SampleType::volume) {
    const InteriorPlan::Key key{narrowed(shape.bounds().bounds(), request.bounds, shape.dims()),
                                request.flip_interior,
                                {request.criteria},
                                request.sequence != Sequence::random};
    plan = plans.interior.get(key, [&] { return InteriorPlan(shape, key); });
  } else {
    const BoundaryPlan::Key key{request.parts, {request.criteria}};
    plan = plans.boundary.get(key, [&] { return BoundaryPlan(shape, key); });
  }
  if (request.dtype != DType::float32) return plan;

  plan->fits_float32.get([&] {
    require_float32_resolves(*plan);
    return true;
  });
  if (request.sigma) require_float32_resolves_offsets(*plan, *request.sigma);
  return plan;
}

}  // namespace headrace::sample
