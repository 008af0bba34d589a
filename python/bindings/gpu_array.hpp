#pragma once

#include "headrace/array.hpp"

namespace headrace::python {

/// An array on a GPU. headrace.GpuArray holds one.
struct GpuElements {
  Array array;
};

}  // namespace headrace::python
