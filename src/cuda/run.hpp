#pragma once

#include <cstdint>
#include <vector>

#include "cuda/image.hpp"

namespace headrace::cuda {

/// Jobs that run together, in the same few launches.
struct Work {
  /// Their views' arrays are in the image.
  std::vector<Job> jobs{};
  /// For each job that draws points, the share of its candidates that are kept.
  std::vector<double> shares{};
  /// In each job.
  std::uint64_t rows = 0;
  bool is_single = false;
  /// As in Launch.
  bool is_plain = false;
  /// Whether the fields cost enough that neighbouring threads should get neighbouring points.
  bool sorts_by_place = false;
};

/// Returns once every column is written, so that any stream may read them. Returns false if a given
/// point was not finite. Throws SamplingError and GpuError.
bool run(const Work& work, Image image);

}  // namespace headrace::cuda
