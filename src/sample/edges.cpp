#include <algorithm>

#include "accel/mesh_index.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "sample/request.hpp"
#include "sample/samplers.hpp"
#include "shape/compiled_shape.hpp"
#include "simd/uniform_stream.hpp"

namespace headrace::sample {
namespace {

using kernel::Quantity;

/// The columns of a sample, and the parameters' values among them.
Batch columns_for(const query::Schema& schema, const Shape& shape, const SampleRequest& request,
                  Key key) {
  require_room(8.0 * static_cast<double>(request.count) * static_cast<double>(schema.size()));
  // A sequence of their own would run in step with the points' one.
  const Batch parameters =
      sample_parameters(shape.parameterization(), request.count, {key.child(0).bits()});
  Batch columns;
  for (const auto& [name, quantity, index, dtype] : schema) {
    columns.set(name, quantity == Quantity::parameter ? parameters.at(name).as(dtype)
                                                      : Array(dtype, {request.count, 1}));
  }
  return columns;
}

}  // namespace

Batch sample_creases(const Shape& shape, const SampleRequest& request, Key key) {
  const std::shared_ptr<const shape::CompiledShape> compiled = shape::compiled(shape);
  const kernel::Leaf& leaf = compiled->program().leaves[0];
  if (compiled->lone_leaf() == nullptr || leaf.mesh == nullptr || leaf.varies()) {
    fail(
        "edges are sampled on one mesh, which may be moved by numbers; this shape is a primitive, "
        "is a combination, or moves with a parameter");
  }
  const query::Schema schema = schema_of(request, shape.dims(), compiled->space().names());
  const double angle = request.angle.value_or(default_crease_angle);
  const auto creases = leaf.mesh->creases(angle);
  if (creases->empty())
    fail<SamplingError>("the mesh has no edge that bends by more than {} radians; lower angle",
                        angle);
  if (const math::Aabb& box = compiled->bounds();
      request.dtype == DType::float32 && !float32_resolves(box.longest_side(), box.magnitude())) {
    fail(
        "the mesh is {:.3g} across at {:.3g} from the origin, which float32 cannot resolve; pass "
        "dtype float64",
        box.longest_side(), box.magnitude());
  }

  const math::Similarity<double> placement = simd::fixed_placement(leaf.placement);
  const double total = creases->back().total_length;
  const double weight = total * placement.scale / static_cast<double>(request.count);
  const Batch columns = columns_for(schema, shape, request, key);
  const simd::UniformStream stream(request.sequence, key, 1);
  parallel_ranges("sampling", request.count, simd::block_size, [&](auto begin, auto end) {
    const simd::Scratch scratch;
    const simd::Columns uniform = stream.rows(begin, end - begin);
    std::array<math::Vec3d, simd::block_size> points, normals;
    for (std::size_t i = 0; i < end - begin; ++i) {
      const double place = uniform[0][i] * total;
      const auto& [from, to, normal, ends_at] =
          *std::ranges::lower_bound(*creases, place, {}, &mesh::Crease::total_length);
      const double back = std::min(1.0, (ends_at - place) / length(to - from));
      points[i] = placement.apply(to + (from - to) * back);
      normals[i] = placement.turn(normal);
    }
    for (const auto& [name, quantity, axis, dtype] : schema) {
      if (quantity == Quantity::parameter) continue;
      const kernel::Column column = query::column_of(columns.at(name));
      const auto& vectors = quantity == Quantity::point ? points : normals;
      for (std::size_t i = 0; i < end - begin; ++i)
        column.set(begin + i, quantity == Quantity::weight ? weight : vectors[i][axis]);
    }
  });
  return columns;
}

}  // namespace headrace::sample
