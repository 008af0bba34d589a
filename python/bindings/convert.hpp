#pragma once

// Converts the library's values to and from Python. Every file of bindings includes this header,
// because a type must be converted in the same way everywhere.

#include <string_view>

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "headrace/array.hpp"
#include "headrace/batch.hpp"

namespace headrace::python {

/// Call once, before any array is converted.
void import_numpy();

/// Bytes that are not UTF-8, as a path may have, appear as escapes.
nanobind::str to_text(std::string_view message);

}  // namespace headrace::python

namespace nanobind::detail {

/// A result shares its elements with NumPy, or is a headrace.GpuArray. An argument must be
/// contiguous and aligned, and is borrowed for the call: the library must copy an array to keep it.
template <>
struct type_caster<headrace::Array> {
  NB_TYPE_CASTER(headrace::Array, const_name("numpy.typing.NDArray[typing.Any]"))

  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept;
  static handle from_cpp(const Value& array, rv_policy, cleanup_list*) noexcept;
};

template <>
struct type_caster<headrace::Batch> {
  NB_TYPE_CASTER(headrace::Batch, const_name("dict[str, numpy.typing.NDArray[typing.Any]]"))

  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept;
  static handle from_cpp(const Value& batch, rv_policy, cleanup_list*) noexcept;
};

}  // namespace nanobind::detail
