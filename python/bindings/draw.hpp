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

  template <class Options>
  Options added_to(Options options) const {
    options.seed = seed;
    options.sequence = sequence;
    options.dtype = dtype;
    return options;
  }
};

}  // namespace headrace::python
