#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda/run.hpp"
#include "headrace/sample.hpp"
#include "sample/plan.hpp"
#include "shape/body.hpp"

namespace headrace::sample {

/// Samples any number of shapes on a GPU, in the same few launches. Plans are made on the host, as
/// for the CPU, and so both draw the same candidates.
class GpuSampler {
 public:
  /// `wanted` names the columns, or is empty for all. Throws InvalidInput.
  GpuSampler(cuda::Device& device, std::int64_t count, DType dtype,
             std::span<const std::string> wanted = {});

  // Each adds a shape. The options' own backend and dtype are not read.
  void add_boundary(const Shape& shape, const BoundaryOptions& options);
  void add_interior(const Shape& shape, const InteriorOptions& options);
  void add_near_surface(const Shape& shape, double sigma, const NearSurfaceOptions& options);

  /// Columns of shape (shapes, count, 1). Throws InvalidInput if the shapes' columns differ.
  Batch finish() &&;
  /// Of shape (count, 1), for one shape.
  Batch finish_one() &&;

 private:
  /// A shape's columns in order, each with its cuda::slot.
  using Layout = std::vector<std::pair<std::string, int>>;

  struct Request {
    cuda::Job::Points points;
    Key key;
    Sequence sequence;
    bool with_gradient;
  };

  cuda::Job& add(const Shape& shape, const shape::Body& body, const Plan& plan,
                 const Request& request);
  cuda::Job& add_from_boundary(const Shape& shape, const BoundaryOptions& options,
                               const Request& request);
  Layout layout_of(const shape::Body& body, const Request& request) const;

  std::int64_t count_;
  DType dtype_;
  std::span<const std::string> wanted_;
  cuda::Image image_;
  cuda::Work work_;
  std::vector<Layout> layouts_;
};

/// Throws GpuError if there is one.
void refuse_filter_on_gpu(const RowFilter& filter);

/// Whether a field costs enough that a GPU should take its points in order of place.
bool has_costly_field(const shape::Body& body);

}  // namespace headrace::sample
