#include "sample/gpu_sampler.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "sample/output.hpp"
#include "sample/plans.hpp"
#include "shape/gpu_body.hpp"

namespace headrace::sample {

using Points = cuda::Job::Points;

void refuse_filter_on_gpu(const RowFilter& filter) {
  if (!filter) return;
  fail<GpuError>(
      "the CUDA back end cannot run a callable as a criterion; write it as text or in SymPy, or "
      "use the backend 'cpu'");
}

bool has_costly_field(const shape::Body& body) {
  return body.leaves().size() >= 64 || std::ranges::any_of(body.leaves(), [](const auto& leaf) {
           return leaf.spec().mesh != nullptr;
         });
}

GpuSampler::GpuSampler(cuda::Device& device, std::int64_t count, DType dtype,
                       std::span<const std::string> wanted)
    : count_(count),
      dtype_(dtype),
      wanted_(wanted),
      image_(device),
      work_{.rows = Output(count, dtype).count(),
            .is_single = dtype == DType::float32,
            .is_plain = true} {}

void GpuSampler::add_boundary(const Shape& shape, const BoundaryOptions& options) {
  add_from_boundary(
      shape, options,
      {Points::boundary, Key(options.seed).child(Purpose::boundary), options.sequence, false});
}

void GpuSampler::add_near_surface(const Shape& shape, double sigma,
                                  const NearSurfaceOptions& options) {
  check_offsets(*shape::body_of(shape), options, sigma);
  const Key key = Key(options.seed).child(Purpose::near_surface);
  cuda::Job& job =
      add_from_boundary(shape, options, {Points::near_surface, key, options.sequence, true});
  job.offsets = offset_stream(options.sequence, key).view(image_);
  job.sigma = sigma;
}

cuda::Job& GpuSampler::add_from_boundary(const Shape& shape, const BoundaryOptions& options,
                                         const Request& request) {
  const auto body = shape::body_of(shape);
  const auto plan = plan_for(*body, options);
  work_.is_plain = work_.is_plain && plan->plain_triangles() != nullptr;
  return add(shape, *body, *plan, request);
}

void GpuSampler::add_interior(const Shape& shape, const InteriorOptions& options) {
  const auto body = shape::body_of(shape);
  cuda::Job& job = add(shape, *body, *plan_for(*body, options),
                       {Points::interior, Key(options.seed).child(Purpose::interior),
                        options.sequence, options.compute_sdf_derivatives});
  work_.is_plain = work_.is_plain && !options.criteria && job.plan.interior.cover.count == 0;
  if (options.bounds && options.flip_interior) {
    job.low = math::to_vec3(options.bounds->low);
    job.high = math::to_vec3(options.bounds->high);
  }
}

GpuSampler::Layout GpuSampler::layout_of(const shape::Body& body, const Request& request) const {
  Layout all;
  const auto offer = [&](const std::vector<std::string>& names, int slot) {
    for (const std::string& name : names) all.emplace_back(name, slot++);
  };
  offer(vector_names("", body.dims()), cuda::slot::point);
  if (request.points == Points::boundary) {
    offer(vector_names("normal_", body.dims()), cuda::slot::direction);
  } else {
    offer({"sdf"}, cuda::slot::sdf);
    offer(vector_names("sdf__", request.with_gradient ? body.dims() : 0), cuda::slot::direction);
  }
  if (request.points != Points::near_surface) offer({"area"}, cuda::slot::area);
  for (const std::string& name : body.space().names()) {
    if (std::ranges::count(all, name, &Layout::value_type::first) > 0) fail_name_taken(name);
  }
  offer(body.space().names(), cuda::slot::parameters);
  if (wanted_.empty()) return all;

  Layout chosen;
  for (const std::string& name : wanted_) {
    const auto found = std::ranges::find(all, name, &Layout::value_type::first);
    if (found == all.end()) fail("the sample has no column '{}'", name);
    if (std::ranges::count(chosen, *found) == 0) chosen.push_back(*found);
  }
  return chosen;
}

cuda::Job& GpuSampler::add(const Shape& shape, const shape::Body& body, const Plan& plan,
                           const Request& request) {
  const Layout& layout = layouts_.emplace_back(layout_of(body, request));
  const bool wants_field =
      request.points != Points::boundary && std::ranges::any_of(layout, [](const auto& column) {
        return column.second >= cuda::slot::direction && column.second <= cuda::slot::sdf;
      });
  const bool tests_field = request.points == Points::interior || body.lone_leaf() == nullptr;
  const auto copy = plan.gpu_copies.get<cuda::Resident<cuda::PlanView>>(image_.device(), true, [&] {
    cuda::Image own(image_.device());
    const cuda::PlanView view = plan.view(own);
    return std::move(own).finish(view);
  });

  cuda::Job job{
      .points = request.points,
      .body = shape::view_of(body, wants_field || tests_field, image_),
      .wants_field = wants_field,
      .low = math::to_vec3(body.bounds().low),
      .high = math::to_vec3(body.bounds().high),
      .plan = image_.include(copy),
      .stream = cpu::UniformStream(request.sequence, request.key, plan.draws()).view(image_),
      .keeps_all = plan.keeps_all(),
      .area = plan.measure() / static_cast<double>(count_)};
  if (const auto& order = shape.parameterization().order()) {
    const std::vector<std::string>& names = body.space().names();
    job.order_by = static_cast<int>(std::ranges::find(names, order->key) - names.begin());
    job.descending = order->descending;
  }
  work_.is_plain = work_.is_plain && shape::is_plain_mesh(body);
  work_.sorts_by_place = work_.sorts_by_place || (wants_field && has_costly_field(body));
  work_.shares.push_back(plan.share());
  return work_.jobs.emplace_back(job);
}

Batch GpuSampler::finish() && {
  Batch batch;
  for (const auto& column : layouts_.at(0)) {
    batch.set(column.first, array_on(&image_.device(), dtype_, {std::ssize(layouts_), count_, 1}));
  }
  for (std::size_t i = 0; i < layouts_.size(); ++i) {
    if (layouts_[i].size() != batch.size()) fail("the shapes of a batch have different columns");
    std::vector<cuda::Column> columns(cuda::slot::parameters + work_.jobs[i].body.parameter_count);
    for (const auto& [name, slot] : layouts_[i]) {
      auto* const first = static_cast<std::byte*>(batch.at(name).address());
      columns[slot] = {first + i * count_ * size_of(dtype_), 1, work_.is_single};
    }
    work_.jobs[i].columns = image_(columns);
  }
  cuda::run(work_, std::move(image_));
  return batch;
}

Batch GpuSampler::finish_one() && {
  const Array::Extents shape{count_, 1};
  Batch batch;
  for (const auto& [name, array] : std::move(*this).finish())
    batch.set(name, array.reshaped(shape));
  return batch;
}

}  // namespace headrace::sample
