#include <utility>

#include "convert.hpp"
#include "headrace/expr.hpp"
#include "headrace/parameters.hpp"
#include "topics.hpp"

namespace headrace::python {

void bind_formulas(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Expr>(module, "Expr")
      .def(nb::init<double>(), "value"_a)
      .def_static("variable", &Expr::variable, "name"_a)
      .def_static("parse", &Expr::parse, "text"_a)
      .def_static("call", &Expr::call, "function"_a, "arguments"_a)
      .def_static("truth", &Expr::truth, "value"_a)
      .def("is_condition", &Expr::is_condition)
      .def("value", &Expr::value)
      .def("text", &Expr::text);

  nb::class_<Parameterization>(module, "Parameterization")
      .def(nb::init<>())
      .def(
          "with_range",
          [](const Parameterization& self, std::string name, double low, double high) {
            return self.with(std::move(name), low, high);
          },
          "name"_a, "low"_a, "high"_a)
      .def(
          "with_table",
          [](const Parameterization& self, std::vector<std::string> names, const Array& table) {
            const std::span<const double> values = table.values<const double>();
            return self.with_table(std::move(names), {values.begin(), values.end()});
          },
          "names"_a, "table"_a)
      .def("with_all",
           nb::overload_cast<const Parameterization&>(&Parameterization::with, nb::const_),
           "other"_a)
      .def("ordered_by", &Parameterization::ordered_by, "key"_a, "descending"_a)
      .def("names", &Parameterization::names);
}

}  // namespace headrace::python
