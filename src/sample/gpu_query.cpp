#include "sample/gpu_query.hpp"

#include <utility>

#include "sample/gpu_sampler.hpp"
#include "shape/gpu_body.hpp"

namespace headrace::sample {

GpuQuery::GpuQuery(cuda::Device& device, const shape::Body& body, std::span<const Array> parameters)
    : body_(body),
      image_(device),
      job_{.points = cuda::Job::Points::given,
           .body = shape::view_of(body, true, image_),
           .wants_field = true,
           .low = math::to_vec3(body.bounds().low),
           .high = math::to_vec3(body.bounds().high)},
      columns_(cuda::slot::parameters) {
  for (const Array& values : parameters) {
    columns_.push_back(
        {const_cast<double*>(image_(values.values<double>())), values.size() == 1 ? 0U : 1U});
  }
}

/// For an array on the GPU, of shape (N) or (N, columns).
void GpuQuery::set_columns(int first_slot, const Array& array) {
  const std::uint32_t count = array.shape().size() == 2 ? array.shape()[1] : 1;
  for (std::uint32_t i = 0; i < count; ++i) {
    columns_[first_slot + i] = {
        static_cast<std::byte*>(array.address()) + i * size_of(array.dtype()), count,
        array.dtype() == DType::float32};
  }
}

void GpuQuery::read_from(const Array& points) {
  cuda::Device& device = image_.device();
  if (points.gpu() != nullptr) {
    device.wait_for_all();  // Whoever wrote them may not have finished.
    return set_columns(cuda::slot::point, points);
  }
  const auto copy = std::make_shared<Array>(array_on(&device, points.dtype(), points.shape()));
  copy_elements(points, *copy, 0);
  set_columns(cuda::slot::point, *copy);
  image_.hold(copy);
}

bool GpuQuery::run(std::uint64_t rows, bool is_single) {
  job_.columns = image_(columns_);
  // A grid's rows are near each other as they come.
  const bool is_given = job_.points == cuda::Job::Points::given;
  return cuda::run(
      {.jobs = {job_},
       .rows = rows,
       .is_single = is_single,
       .is_plain = shape::is_plain_mesh(body_),
       .sorts_by_place = is_given && job_.inside == nullptr && has_costly_field(body_)},
      std::move(image_));
}

std::optional<Distances> GpuQuery::signed_distance(const Array& points, bool with_gradient) && {
  read_from(points);
  const std::int64_t count = points.shape()[0];
  Distances result{array_on(&image_.device(), points.dtype(), {count}), {}};
  set_columns(cuda::slot::sdf, result.sdf);
  if (with_gradient) {
    result.gradient = array_on(&image_.device(), points.dtype(), points.shape());
    set_columns(cuda::slot::direction, result.gradient);
  }
  if (!run(count, points.dtype() == DType::float32)) return std::nullopt;
  return result;
}

std::optional<Array> GpuQuery::contains(const Array& points) && {
  read_from(points);
  Array result = array_on(&image_.device(), DType::boolean, {points.shape()[0]});
  job_.inside = static_cast<bool*>(result.address());
  if (!run(result.size(), false)) return std::nullopt;
  return result;
}

void GpuQuery::fill_grid(const std::array<std::vector<double>, 3>& nodes, const Array& grid) && {
  job_.points = cuda::Job::Points::grid;
  for (int axis = 0; axis < 3; ++axis) {
    job_.nodes[axis] = image_(nodes[axis]);
    job_.resolution[axis] = nodes[axis].size();
  }
  set_columns(cuda::slot::sdf, grid.reshaped({std::ssize(grid)}));
  run(grid.size(), true);
}

}  // namespace headrace::sample
