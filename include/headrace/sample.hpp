#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/batch.hpp"
#include "headrace/bounds.hpp"
#include "headrace/shape.hpp"

// Each sampler returns columns of shape (count, 1). Rows come in no spatial order, so any leading
// slice is itself a uniform sample. The same options give the same bits on any number of threads.

namespace headrace {

enum class Sequence : std::uint8_t {
  random,
  /// Scrambled by the seed.
  halton,
  /// Scrambled by the seed.
  sobol,
  /// One Halton sequence, whatever the seed.
  fixed_halton,
};

/// Reads "random", "halton" or "sobol". Throws InvalidInput.
Sequence parse_sequence(std::string_view name);

struct BoundaryOptions {
  /// The parts to sample; all if empty. A name also selects its dotted children.
  std::vector<std::string> parts{};
  std::uint64_t seed = 0;
  Sequence sequence = Sequence::random;
  DType dtype = DType::float64;
};

/// Points uniform in area: x, y, z, the outward normal_x, normal_y, normal_z, and area, which sums
/// to the area sampled.
Batch sample_boundary(const Shape& shape, std::int64_t count, const BoundaryOptions& options = {});

struct InteriorOptions {
  /// The box to sample in, in place of the shape's own.
  std::optional<Bounds> bounds{};
  /// Samples the part of the box that is outside the shape. There, sdf is negative.
  bool flip_interior = false;
  bool compute_sdf_derivatives = false;
  std::uint64_t seed = 0;
  Sequence sequence = Sequence::random;
  DType dtype = DType::float64;
};

/// Points uniform in volume: x, y, z, sdf, its gradient sdf__x, sdf__y, sdf__z on request, and
/// area, which sums to the volume sampled. Throws SamplingError if the region is empty.
Batch sample_interior(const Shape& shape, std::int64_t count, const InteriorOptions& options = {});

struct NearSurfaceOptions {
  /// The parts to start from; all if empty.
  std::vector<std::string> parts{};
  std::uint64_t seed = 0;
  Sequence sequence = Sequence::random;
  DType dtype = DType::float64;
};

/// Boundary points, each moved by a Gaussian offset of deviation `sigma` along every axis:
/// x, y, z, sdf, sdf__x, sdf__y, sdf__z.
Batch sample_near_surface(const Shape& shape, std::int64_t count, double sigma,
                          const NearSurfaceOptions& options = {});

}  // namespace headrace
