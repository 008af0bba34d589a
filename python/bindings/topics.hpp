#pragma once

#include <nanobind/nanobind.h>

// The extension `headrace._core` is private to the package, which gives it well-typed arguments.

namespace headrace::python {

namespace nb = nanobind;

void translate_errors();
void bind_runtime(nb::module_& module);
void bind_mesh(nb::module_& module);
void bind_formulas(nb::module_& module);
void bind_shape(nb::module_& module);
void bind_primitives(nb::module_& module);
void bind_sampling(nb::module_& module);
void bind_distance(nb::module_& module);
void bind_gpu_array(nb::module_& module);
void bind_io(nb::module_& module);
void bind_source(nb::module_& module);
void bind_transforms(nb::module_& module);
void bind_loader(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_results(nb::module_& module);
void bind_config(nb::module_& module);
void bind_chunking(nb::module_& module);

}  // namespace headrace::python
