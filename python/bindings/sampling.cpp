#include <utility>

#include "convert.hpp"
#include "headrace/sample.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

/// The arguments that every sampler has.
struct Draw {
  std::int64_t count;
  std::uint64_t seed;
  Sequence sequence;
  DType dtype;

  template <class Options>
  Options added_to(Options options) const {
    options.seed = seed;
    options.sequence = sequence;
    options.dtype = dtype;
    return options;
  }
};

void make_draw(Draw* draw, std::int64_t count, std::uint64_t seed,
               std::optional<std::string_view> sequence, bool quasirandom, std::string_view dtype) {
  const Sequence unnamed = quasirandom ? Sequence::fixed_halton : Sequence::random;
  new (draw) Draw{count, seed, sequence ? parse_sequence(*sequence) : unnamed, parse_dtype(dtype)};
}

Batch draw_boundary(const Shape& shape, const Draw& draw, std::vector<std::string> parts) {
  return sample_boundary(shape, draw.count,
                         draw.added_to(BoundaryOptions{.parts = std::move(parts)}));
}

Batch draw_interior(const Shape& shape, const Draw& draw, std::optional<Bounds> bounds,
                    bool flip_interior, bool compute_sdf_derivatives) {
  const InteriorOptions options{.bounds = bounds,
                                .flip_interior = flip_interior,
                                .compute_sdf_derivatives = compute_sdf_derivatives};
  return sample_interior(shape, draw.count, draw.added_to(options));
}

Batch draw_near_surface(const Shape& shape, const Draw& draw, double sigma,
                        std::vector<std::string> parts) {
  return sample_near_surface(shape, draw.count, sigma,
                             draw.added_to(NearSurfaceOptions{.parts = std::move(parts)}));
}

}  // namespace

void bind_sampling(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Draw>(module, "Draw")
      .def("__init__", &make_draw, "count"_a, "seed"_a, "sequence"_a.none(), "quasirandom"_a,
           "dtype"_a);
  module.def("sample_boundary", &draw_boundary, "shape"_a, "draw"_a, "parts"_a, long_call);
  module.def("sample_interior", &draw_interior, "shape"_a, "draw"_a, "bounds"_a.none(),
             "flip_interior"_a, "compute_sdf_derivatives"_a, long_call);
  module.def("sample_near_surface", &draw_near_surface, "shape"_a, "draw"_a, "sigma"_a, "parts"_a,
             long_call);
}

}  // namespace headrace::python
