#include "gpu_array.hpp"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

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

using Streams = std::optional<std::vector<std::uintptr_t>>;

/// For use on `streams`, or on any if that is None. `owner` must keep the elements.
nb::ndarray<nb::array_api> exported(const GpuElements& elements, const Streams& streams,
                                    nb::handle owner) {
  const Array& array = elements.array;
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  const int gpu = array.gpu_number();
  return {streams ? array.exported_address(*streams) : array.exported_address(),
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          dlpack_type(array.dtype()),
          gpu < 0 ? nb::device::cpu::value : nb::device::cuda::value,
          std::max(gpu, 0)};
}

using Foreign = nb::ndarray<nb::ro, nb::device::cuda, nb::c_contig>;

/// Shares another library's elements, which it has exported for our stream.
GpuElements imported(const Foreign& foreign) {
  for (const DType dtype :
       {DType::boolean, DType::int32, DType::int64, DType::float32, DType::float64}) {
    if (foreign.dtype() != dlpack_type(dtype)) continue;
    return {ordered_array_on_gpu(
        foreign.device_id(), dtype, {foreign.shape_ptr(), foreign.shape_ptr() + foreign.ndim()},
        {std::make_shared<Foreign>(foreign), const_cast<void*>(foreign.data())})};
  }
  throw nb::type_error("an array on a GPU must hold bool, int32, int64, float32 or float64");
}

}  // namespace

void bind_gpu_array(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<GpuElements>(module, "GpuElements")
      .def_static("imported", &imported, "array"_a.noconvert())
      .def_static("stream", &own_stream)
      .def("exported", &exported, "streams"_a.none(), "owner"_a)
      .def("gpu", [](const GpuElements& own) { return own.array.gpu_number(); })
      .def("shape", [](const GpuElements& own) { return own.array.shape(); })
      .def("dtype", [](const GpuElements& own) { return name_of(own.array.dtype()); })
      .def(
          "copy", [](const GpuElements& own) { return GpuElements{own.array.copy()}; }, long_call)
      .def("to_host", [](const GpuElements& own) { return own.array.to_host(); }, long_call);
}

}  // namespace headrace::python
