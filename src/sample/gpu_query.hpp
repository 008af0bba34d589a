#pragma once

#include <array>
#include <span>
#include <vector>

#include "cuda/run.hpp"
#include "headrace/distance.hpp"
#include "shape/body.hpp"

namespace headrace::sample {

/// One question about a body at given points, answered on a GPU.
class GpuQuery {
 public:
  /// For each of the body's parameters there is a float64 array of one value, or one for each
  /// point. Throws GpuError.
  GpuQuery(cuda::Device& device, const shape::Body& body, std::span<const Array> parameters);

  // Points are of shape (N, dims), on the host or on this GPU. If any is not finite, there is no
  // result.
  std::optional<Distances> signed_distance(const Array& points, bool with_gradient) &&;
  std::optional<Array> contains(const Array& points) &&;

  /// An axis that the body does not have has the one node 0.
  void fill_grid(const std::array<std::vector<double>, 3>& nodes, const Array& grid) &&;

 private:
  void read_from(const Array& points);
  void set_columns(int first_slot, const Array& array);
  bool run(std::uint64_t rows, bool is_single);

  const shape::Body& body_;
  cuda::Image image_;
  cuda::Job job_;
  std::vector<cuda::Column> columns_;
};

}  // namespace headrace::sample
