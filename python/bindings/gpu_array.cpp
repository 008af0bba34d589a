#include "gpu_array.hpp"

#include <memory>
#include <utility>

#include <nanobind/ndarray.h>

#include "convert.hpp"
#include "headrace/backend.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

nb::dlpack::dtype dlpack_type(DType dtype) {
  // clang-format off
  switch (dtype) {
    case DType::boolean: return nb::dtype<bool>();
    case DType::int32: return nb::dtype<std::int32_t>();
    case DType::int64: return nb::dtype<std::int64_t>();
    case DType::float32: return nb::dtype<float>();
    default: return nb::dtype<double>();
  }
  // clang-format on
}

nb::ndarray<nb::array_api> exported(const GpuElements& elements) {
  const Array& array = elements.array;
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  const nb::capsule owner(new Array(array),
                          [](void* kept) noexcept { delete static_cast<Array*>(kept); });
  const int gpu = array.gpu_number();
  return {array.exported_address(),
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          dlpack_type(array.dtype()),
          gpu < 0 ? nb::device::cpu::value : nb::device::cuda::value,
          std::max(gpu, 0)};
}

using Foreign = nb::ndarray<nb::ro, nb::device::cuda, nb::c_contig>;

/// Shares another library's elements.
GpuElements imported(const Foreign& foreign) {
  for (const DType dtype :
       {DType::boolean, DType::int32, DType::int64, DType::float32, DType::float64}) {
    if (foreign.dtype() != dlpack_type(dtype)) continue;
    return {array_on_gpu(foreign.device_id(), dtype,
                         {foreign.shape_ptr(), foreign.shape_ptr() + foreign.ndim()},
                         {std::make_shared<Foreign>(foreign), const_cast<void*>(foreign.data())})};
  }
  throw nb::type_error("an array on a GPU must hold bool, int32, int64, float32 or float64");
}

}  // namespace

void bind_gpu_array(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<GpuElements>(module, "GpuElements")
      .def_static("imported", &imported, "array"_a.noconvert())
      .def("exported", &exported)
      .def("shape", [](const GpuElements& own) { return own.array.shape(); })
      .def("dtype", [](const GpuElements& own) { return name_of(own.array.dtype()); })
      .def(
          "copy", [](const GpuElements& own) { return GpuElements{own.array.copy()}; }, long_call)
      .def("to_host", [](const GpuElements& own) { return own.array.to_host(); }, long_call);
}

}  // namespace headrace::python
