#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/backend.hpp"
#include "headrace/batch.hpp"
#include "headrace/bounds.hpp"
#include "headrace/shape.hpp"

// Each sampler returns columns of shape (count, 1). Rows come in no spatial order, so any leading
// slice is itself a uniform sample. The same options give the same bits on any number of threads.
//
// A shape of fewer dimensions has fewer columns. Points and parameters are uniform jointly, so
// larger shapes get more rows. `area` sums to the mean measure sampled: exactly for a lone
// primitive or clean mesh, within 0.5% otherwise, and without bias under a filter.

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

/// Whether float32 has enough values, `magnitude` from the origin, for a shape that is `length`
/// across. The samplers refuse float32 where it has not.
bool float32_resolves(double length, double magnitude);

/// Takes rows of a sample, with all its columns but area, and returns a boolean for each. The rows
/// are float64 whatever the sample's type. It is called on the sampler's own calling thread, and
/// perhaps several times. A GPU cannot call it.
using RowFilter = std::function<Array(const Batch& rows)>;

struct BoundaryOptions {
  /// The parts to sample; all if empty. A name also selects its dotted children.
  std::vector<std::string> parts{};
  /// A condition on coordinates, normals and parameters. Its comparisons allow for rounding.
  std::optional<Expr> criteria{};
  RowFilter filter{};
  std::uint64_t seed = 0;
  Sequence sequence = Sequence::random;
  DType dtype = DType::float64;
  Backend backend{};
};

/// Points uniform in area: x, y, z, the outward normal_x, normal_y, normal_z, area, and the
/// parameters. Throws SamplingError if nothing is selected.
Batch sample_boundary(const Shape& shape, std::int64_t count, const BoundaryOptions& options = {});

struct InteriorOptions {
  /// The box to sample in, in place of the shape's own.
  std::optional<Bounds> bounds{};
  /// Samples the part of the box that is outside the shape. There, sdf is negative.
  bool flip_interior = false;
  bool compute_sdf_derivatives = false;
  /// A condition on coordinates, sdf, its gradient and parameters.
  std::optional<Expr> criteria{};
  RowFilter filter{};
  std::uint64_t seed = 0;
  Sequence sequence = Sequence::random;
  DType dtype = DType::float64;
  Backend backend{};
};

/// Points uniform in volume: x, y, z, sdf, its gradient sdf__x, sdf__y, sdf__z on request, area,
/// and the parameters. Throws SamplingError if the region is empty.
Batch sample_interior(const Shape& shape, std::int64_t count, const InteriorOptions& options = {});

/// They choose the boundary points to start from.
using NearSurfaceOptions = BoundaryOptions;

/// Boundary points, each moved by a random Gaussian offset of deviation `sigma` along every axis:
/// x, y, z, sdf, sdf__x, sdf__y, sdf__z, and the parameters.
Batch sample_near_surface(const Shape& shape, std::int64_t count, double sigma,
                          const NearSurfaceOptions& options = {});

struct ParameterOptions {
  std::uint64_t seed = 0;
  Sequence sequence = Sequence::random;
};

/// The parameters alone, as float64.
Batch sample_parameters(const Parameterization& parameterization, std::int64_t count,
                        const ParameterOptions& options = {});

/// The least and greatest value of `formula`, among the extremes of its parameters and about a
/// thousand draws of them. A shape's bounds are found in the same way.
std::array<double, 2> extremes(const Expr& formula, const Parameterization& parameterization);

}  // namespace headrace
