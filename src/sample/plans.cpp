#include "sample/plans.hpp"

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

}  // namespace

std::shared_ptr<const BoundaryPlan> plan_for(const shape::Body& body,
                                             const BoundaryOptions& options) {
  const BoundaryPlan::Request request{options.parts, {options.criteria}};
  return plans_of(body).boundary.get(request, [&] { return BoundaryPlan(body, request); });
}

std::shared_ptr<const InteriorPlan> plan_for(const shape::Body& body,
                                             const InteriorOptions& options) {
  const InteriorPlan::Request request{options.bounds,
                                      options.flip_interior,
                                      {options.criteria},
                                      options.sequence != Sequence::random};
  return plans_of(body).interior.get(request, [&] { return InteriorPlan(body, request); });
}

cpu::UniformStream offset_stream(Sequence sequence, Key key) {
  const Key own = sequence == Sequence::fixed_halton ? Key(0) : key;
  return {Sequence::random, own.child(Purpose::near_surface), 4};
}

}  // namespace headrace::sample
