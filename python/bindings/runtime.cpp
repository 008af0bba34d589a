#include "headrace/runtime.hpp"

#include "convert.hpp"
#include "topics.hpp"

namespace headrace::python {

void bind_runtime(nb::module_& module) {
  using namespace nb::literals;
  module.def("version", &version);
  module.def("instruction_set", &instruction_set);
  module.def("set_num_threads", &set_num_threads, "count"_a);
  module.def("get_num_threads", &get_num_threads);
  module.def("set_index_budget", &set_index_budget, "size"_a);
  module.def("get_index_budget", &get_index_budget);
}

}  // namespace headrace::python
