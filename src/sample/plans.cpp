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
                                             const BoundaryPlan::Request& request) {
  return plans_of(body).boundary.get(request, [&] { return BoundaryPlan(body, request); });
}

std::shared_ptr<const InteriorPlan> plan_for(const shape::Body& body,
                                             const InteriorPlan::Request& request) {
  return plans_of(body).interior.get(request, [&] { return InteriorPlan(body, request); });
}

}  // namespace headrace::sample
