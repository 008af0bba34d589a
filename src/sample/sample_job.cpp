#include "sample/sample_job.hpp"

#include <algorithm>
#include <unordered_map>

#include "backend/backend.hpp"
#include "base/memory.hpp"
#include "sample/plan.hpp"
#include "sample/request.hpp"

namespace headrace::sample {
namespace {

using kernel::Detail;
using kernel::Quantity;

std::vector<std::int32_t> part_numbers(const std::vector<std::string>& parts,
                                       const std::vector<std::string>& names) {
  if (names.empty()) return {};
  std::unordered_map<std::string_view, std::int32_t> listed;
  for (std::int32_t i = 0; i < std::ssize(names); ++i) listed[names[i]] = i;
  std::vector<std::int32_t> numbers;
  for (std::string_view part : parts) {
    while (!listed.contains(part) && part.find('.') != std::string_view::npos) {
      part = part.substr(0, part.rfind('.'));
    }
    numbers.push_back(listed.contains(part) ? listed[part] : -1);
  }
  return numbers;
}

/// A boundary point has its normal anyway, and is its own closest point.
Detail detail_of(const query::Schema& schema, bool on_boundary) {
  Detail detail = Detail::sign;
  for (const query::ColumnSpec& column : schema) {
    const bool is_free = on_boundary && (column.quantity == Quantity::normal ||
                                         column.quantity == Quantity::closest);
    if (is_free || column.quantity == Quantity::parameter) continue;
    detail = std::max(detail, query::info_of(column.quantity).detail);
  }
  return detail;
}

}  // namespace

Key key_of(SampleType type, std::uint64_t seed) {
  if (type == SampleType::near_surface) return Key(seed).child(Purpose::near_surface);
  if (type == SampleType::edges) return Key(seed).child(Purpose::edges);
  return Key(seed).child(type == SampleType::surface ? Purpose::boundary : Purpose::interior);
}

SampleJob::SampleJob(const Shape& shape, const SampleRequest& request, Key key)
    : shape_(shape::compiled(shape)),
      schema_(schema_of(request, shape.dims(), shape_->space().names())),
      part_numbers_(part_numbers(shape_->csg().parts, request.part_names)),
      sigmas_(request.sigma) {
  const bool on_boundary = request.type == SampleType::surface;
  const Detail detail = detail_of(schema_, on_boundary);
  if (!on_boundary) target_ = shape_->target(request.distance_to);
  plan_ = plan_for(*shape_, request);
  stream_ = {request.sequence, key, plan_->flat().draws};
  job_ = {.program = shape_->program(),
          .evaluates = !on_boundary && detail != Detail::sign,
          .query = {detail, query::precision_of(request.dtype), plan_->flat().interior.sign},
          .target = target_.flat,
          .part_numbers = math::span_of(part_numbers_),
          .region = plan_->box(),
          .plan = plan_->flat(),
          .stream = stream_.view(),
          .weight = plan_->measure() / static_cast<double>(request.count),
          .weighs_rows = request.density || request.density_function,
          .order = shape_->space().order()};

  const Key own = simd::stream_key(request.sequence, key);
  if (plan_->has_rough_rate()) {
    // An estimate for this sample alone keeps its weights unbiased, and costs as much as drawing
    // it.
    const double rate = job_.plan.acceptance_rate;
    const std::size_t blocks =
        blocks_for(std::clamp(static_cast<double>(request.count), 256.0, 1e6), rate);
    job_.plan.density.mean *= rough_rate(job_.program, job_.plan, blocks, own) / rate;
  }
  if (!sigmas_.empty()) {
    job_.points = kernel::Job::Points::displaced;
    job_.offsets = {own.child(Purpose::near_surface).bits(), 4};
    job_.sigmas = math::span_of(sigmas_);
  }
}

Batch SampleJob::allocate(Gpu* gpu, const Array::Extents& extents) const {
  std::size_t row_bytes = 0;
  for (const query::ColumnSpec& column : schema_) row_bytes += size_of(column.dtype);
  if (gpu == nullptr)
    require_room(1.0 * Array(DType::boolean, extents, nullptr).size() * row_bytes);
  Batch arrays;
  for (const query::ColumnSpec& column : schema_) {
    arrays.set(column.name, backend::output_array(gpu, column.dtype, extents));
  }
  return arrays;
}

backend::Task SampleJob::task_for(const Batch& arrays, std::size_t first) {
  outputs_.clear();
  outputs_.reserve(schema_.size());
  for (const auto& [name, quantity, index, dtype] : schema_) {
    outputs_.push_back({quantity, index, query::column_of(arrays.at(name), first)});
  }
  job_.outputs = math::span_of(outputs_);
  return task();
}

}  // namespace headrace::sample
