#include "headrace/shape.hpp"

#include "convert.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {

void bind_shape(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Bounds>(module, "Bounds")
      .def(nb::init<Point, Point>(), "low"_a, "high"_a)
      .def_ro("low", &Bounds::low)
      .def_ro("high", &Bounds::high);

  nb::class_<Shape>(module, "Shape")
      .def("dims", &Shape::dims)
      .def("bounds", &Shape::bounds)
      .def("parts", &Shape::parts);

  module.def("tessellation", &tessellation, "mesh"_a, "airtight"_a, long_call);
}

}  // namespace headrace::python
