#include "convert.hpp"

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// NumPy's C API makes an array ten times faster than nanobind's portable ndarray does.
#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include "gpu_array.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

constexpr std::array element_types{
    std::pair{DType::boolean, NPY_BOOL},    std::pair{DType::int32, NPY_INT32},
    std::pair{DType::int64, NPY_INT64},     std::pair{DType::float32, NPY_FLOAT32},
    std::pair{DType::float64, NPY_FLOAT64},
};

PyArrayObject* as_numpy(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

nb::object to_numpy(const Array& array) {
  int element = NPY_NOTYPE;
  for (const auto& [ours, theirs] : element_types) {
    if (ours == array.dtype()) element = theirs;
  }
  const std::vector<npy_intp> shape(array.shape().begin(), array.shape().end());
  nb::capsule owner(new Array(array),
                    [](void* kept) noexcept { delete static_cast<Array*>(kept); });
  nb::object result = nb::steal(PyArray_SimpleNewFromData(static_cast<int>(shape.size()),
                                                          shape.data(), element, array.data()));
  if (!result.is_valid() || PyArray_SetBaseObject(as_numpy(result), owner.release().ptr()) != 0) {
    throw nb::python_error();
  }
  return result;
}

nb::object gpu_array_type() { return nb::module_::import_("headrace._gpu_array").attr("GpuArray"); }

nb::object to_python(const Array& array) {
  return array.gpu() == nullptr ? to_numpy(array) : gpu_array_type()(GpuElements{array});
}

std::optional<Array> view_of(nb::handle source) {
  if (!PyArray_Check(source.ptr())) {
    GpuElements elements;
    if (!nb::try_cast(nb::getattr(source, "_elements", nb::none()), elements)) return std::nullopt;
    return elements.array;
  }
  PyArrayObject* array = as_numpy(source);
  if (!PyArray_ISCARRAY_RO(array)) return std::nullopt;
  for (const auto& [ours, theirs] : element_types) {
    if (!PyArray_EquivTypenums(PyArray_TYPE(array), theirs)) continue;
    return Array(ours, {PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array)},
                 {PyArray_DATA(array), [](void*) {}});
  }
  return std::nullopt;
}

/// Runs `make` where no exception may escape. A failure leaves a null handle and Python's error.
template <class Make>
nb::handle new_object(const Make& make) noexcept {
  try {
    return make().release();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (...) {
    PyErr_NoMemory();
  }
  return {};
}

}  // namespace

void import_numpy() {
  if (_import_array() != 0) throw nb::python_error();
}

nb::str to_text(std::string_view message) {
  PyObject* text = PyUnicode_DecodeUTF8(message.data(), message.size(), "backslashreplace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

}  // namespace headrace::python

namespace nanobind::detail {

bool type_caster<headrace::Array>::from_python(handle source, std::uint32_t,
                                               cleanup_list*) noexcept {
  auto view = headrace::python::view_of(source);
  if (view) value = std::move(*view);
  return view.has_value();
}

handle type_caster<headrace::Array>::from_cpp(const Value& array, rv_policy,
                                              cleanup_list*) noexcept {
  return headrace::python::new_object([&] { return headrace::python::to_python(array); });
}

bool type_caster<headrace::Batch>::from_python(handle source, std::uint32_t flags,
                                               cleanup_list* cleanup) noexcept {
  if (!isinstance<dict>(source)) return false;
  for (const auto [key, item] : borrow<dict>(source)) {
    make_caster<std::string> name;
    make_caster<headrace::Array> array;
    if (!name.from_python(key, flags, cleanup) || !array.from_python(item, flags, cleanup)) {
      return false;
    }
    value.set(std::move(name.value), array.value);
  }
  return true;
}

handle type_caster<headrace::Batch>::from_cpp(const Value& batch, rv_policy,
                                              cleanup_list*) noexcept {
  return headrace::python::new_object([&] {
    dict columns;
    for (const auto& [name, array] : batch) {
      columns[headrace::python::to_text(name)] = headrace::python::to_python(array);
    }
    return columns;
  });
}

}  // namespace nanobind::detail
