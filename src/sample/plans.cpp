#include "sample/plans.hpp"

#include "sample/resolution.hpp"

namespace headrace::sample {
namespace {

struct Plans {
  RecentCache<BoundaryPlan::Request, BoundaryPlan, 32> boundary;
  RecentCache<InteriorPlan::Request, InteriorPlan, 32> interior;
};

const Plans& plans_of(const shape::Body& body) {
  return *static_cast<const Plans*>(
      body.attachment.get([] { return std::make_shared<Plans>(); }).get());
}

void check_dtype(DType dtype, const shape::Body& body, const Plan& plan, const shape::Box& region,
                 bool is_volume) {
  if (dtype != DType::float32) return;
  plan.fits_float32.get([&] {
    require_float32_resolves(body, plan, region, is_volume);
    return true;
  });
}

}  // namespace

std::shared_ptr<const BoundaryPlan> plan_for(const shape::Body& body,
                                             const BoundaryOptions& options) {
  const BoundaryPlan::Request request{options.parts, {options.criteria}};
  auto plan = plans_of(body).boundary.get(request, [&] { return BoundaryPlan(body, request); });
  check_dtype(options.dtype, body, *plan, shape::Box::of(body.bounds()), false);
  return plan;
}

std::shared_ptr<const InteriorPlan> plan_for(const shape::Body& body,
                                             const InteriorOptions& options) {
  const InteriorPlan::Request request{options.bounds,
                                      options.flip_interior,
                                      {options.criteria},
                                      options.sequence != Sequence::random};
  auto plan = plans_of(body).interior.get(request, [&] { return InteriorPlan(body, request); });
  check_dtype(options.dtype, body, *plan, plan->box(), true);
  return plan;
}

void check_offsets(const shape::Body& body, const NearSurfaceOptions& options, double sigma) {
  if (options.dtype != DType::float32) return;
  require_float32_resolves_offsets(body, *plan_for(body, options), sigma);
}

cpu::UniformStream offset_stream(Sequence sequence, Key key) {
  const Key own = sequence == Sequence::fixed_halton ? Key(0) : key;
  return {Sequence::random, own.child(Purpose::near_surface), 4};
}

}  // namespace headrace::sample
