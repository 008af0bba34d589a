#pragma once

#include <cstdint>

#include "headrace/sample.hpp"

namespace headrace::python {

/// The arguments that every sampler has.
struct Draw {
  std::int64_t count;
  std::uint64_t seed;
  Sequence sequence;
  DType dtype;
  Backend backend;

  template <class Options>
  Options added_to(Options options) const {
    options.seed = seed;
    options.sequence = sequence;
    options.dtype = dtype;
    options.backend = backend;
    return options;
  }
};

}  // namespace headrace::python
