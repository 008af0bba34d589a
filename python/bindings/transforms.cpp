#include "headrace/transforms.hpp"

#include <utility>

#include <nanobind/stl/map.h>

#include "callback.hpp"
#include "convert.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {

void bind_transforms(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<ColumnStatistics>(module, "ColumnStatistics")
      .def(nb::init<std::vector<double>, std::vector<double>>(), "mean"_a, "std"_a)
      .def_ro("mean", &ColumnStatistics::mean)
      .def_ro("std", &ColumnStatistics::std)
      .def_ro("min", &ColumnStatistics::min)
      .def_ro("max", &ColumnStatistics::max);
  module.def(
      "statistics",
      [](const Source& source, const std::vector<std::string>& columns) {
        return statistics(source, columns, give_warning);
      },
      "source"_a, "columns"_a, long_call);
  module.def("standardize", &standardize, "source"_a, "statistics"_a);
  module.def("unstandardize", &unstandardize, "columns"_a, "statistics"_a, long_call);
  module.def("divisors", &divisors, "column"_a, "statistics"_a);

  nb::class_<AugmentOptions>(module, "AugmentOptions")
      .def(nb::init<>())
      .def(
          "set_rotate",
          [](AugmentOptions& options, std::optional<std::string_view> axis,
             std::optional<double> most) {
            options.rotate = {axis ? std::optional(parse_axis(*axis, "rotate")) : std::nullopt,
                              most};
          },
          "axis"_a.none(), "most"_a.none())
      .def_rw("scale", &AugmentOptions::scale)
      .def_rw("mirror", &AugmentOptions::mirror)
      .def_rw("translate", &AugmentOptions::translate)
      .def_rw("keep", &AugmentOptions::keep)
      .def_rw("pseudovectors", &AugmentOptions::pseudovectors);
  module.def("augment", &augment, "source"_a, "options"_a, long_call);
}

}  // namespace headrace::python
