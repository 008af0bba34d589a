#include "convert.hpp"
#include "long_call.hpp"
#include "topics.hpp"

NB_MODULE(_core, module) {
  using namespace headrace::python;
  // A daemon thread may rightly hold a shape when the interpreter exits.
  nb::set_leak_warnings(false);
  import_numpy();
  LongCall::find_main_thread();
  translate_errors();
  bind_runtime(module);
  bind_mesh(module);
  bind_formulas(module);
  bind_shape(module);
  bind_primitives(module);
  bind_sampling(module);
  bind_distance(module);
  bind_gpu_array(module);
  bind_io(module);
  bind_source(module);
  bind_transforms(module);
  bind_loader(module);
  bind_graphs(module);
  bind_results(module);
  bind_config(module);
  bind_chunking(module);
}
