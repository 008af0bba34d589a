#pragma once

#include "base/key.hpp"
#include "headrace/sample.hpp"

namespace headrace::sample {

/// Samples on the CPU until enough rows pass the request's filter. Throws SamplingError if hardly
/// any do.
Batch sample_filtered(const Shape& shape, const SampleRequest& request, Key key);

}  // namespace headrace::sample
