#include <utility>

#include "convert.hpp"
#include "draw.hpp"
#include "headrace/sample.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

void make_draw(Draw* draw, std::int64_t count, std::uint64_t seed,
               std::optional<std::string_view> sequence, bool quasirandom, std::string_view dtype,
               std::string_view backend) {
  const Sequence unnamed = quasirandom ? Sequence::fixed_halton : Sequence::random;
  new (draw) Draw{count, seed, sequence ? parse_sequence(*sequence) : unnamed, parse_dtype(dtype),
                  parse_backend(backend)};
}

using Function = nb::typed<nb::callable, Array(Batch)>;

/// A condition, or a Python function of rows.
struct Criteria {
  std::optional<Expr> condition;
  std::optional<Function> function;

  /// The options borrow the function, so that they can be copied without the GIL.
  template <class Options>
  Options added_to(Options options) const {
    options.criteria = condition;
    if (function) options.filter = [this](const Batch& rows) { return judge(rows); };
    return options;
  }

  Array judge(const Batch& rows) const {
    const HeldGil gil;
    const nb::object verdict = gil.call(*function, nb::make_tuple(rows));
    const auto view = nb::cast<Array>(verdict);
    return Array::copy_of(view.values<const bool>(), view.shape());
  }
};

BoundaryOptions boundary_options(const Draw& draw, const Criteria& criteria,
                                 std::vector<std::string> parts) {
  return criteria.added_to(draw.added_to(BoundaryOptions{.parts = std::move(parts)}));
}

Batch draw_boundary(const Shape& shape, const Draw& draw, const Criteria& criteria,
                    std::vector<std::string> parts) {
  return sample_boundary(shape, draw.count, boundary_options(draw, criteria, std::move(parts)));
}

Batch draw_interior(const Shape& shape, const Draw& draw, const Criteria& criteria,
                    std::optional<Bounds> bounds, bool flip_interior,
                    bool compute_sdf_derivatives) {
  const InteriorOptions options{.bounds = bounds,
                                .flip_interior = flip_interior,
                                .compute_sdf_derivatives = compute_sdf_derivatives};
  return sample_interior(shape, draw.count, criteria.added_to(draw.added_to(options)));
}

Batch draw_near_surface(const Shape& shape, const Draw& draw, const Criteria& criteria,
                        double sigma, std::vector<std::string> parts) {
  return sample_near_surface(shape, draw.count, sigma,
                             boundary_options(draw, criteria, std::move(parts)));
}

Batch draw_parameters(const Parameterization& parameterization, const Draw& draw) {
  return sample_parameters(parameterization, draw.count,
                           {.seed = draw.seed, .sequence = draw.sequence});
}

}  // namespace

void bind_sampling(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Draw>(module, "Draw")
      .def("__init__", &make_draw, "count"_a, "seed"_a, "sequence"_a.none(), "quasirandom"_a,
           "dtype"_a, "backend"_a)
      .def_ro("count", &Draw::count);
  nb::class_<Criteria>(module, "Criteria")
      .def(nb::init<std::optional<Expr>, std::optional<Function>>(), "condition"_a.none(),
           "function"_a.none());
  module.def("sample_boundary", &draw_boundary, "shape"_a, "draw"_a, "criteria"_a, "parts"_a,
             long_call);
  module.def("sample_interior", &draw_interior, "shape"_a, "draw"_a, "criteria"_a,
             "bounds"_a.none(), "flip_interior"_a, "compute_sdf_derivatives"_a, long_call);
  module.def("sample_near_surface", &draw_near_surface, "shape"_a, "draw"_a, "criteria"_a,
             "sigma"_a, "parts"_a, long_call);
  module.def("sample_parameters", &draw_parameters, "parameterization"_a, "draw"_a, long_call);
  module.def("extremes", &extremes, "formula"_a, "parameterization"_a);
}

}  // namespace headrace::python
