#pragma once

#include "headrace/chunking.hpp"

namespace headrace::chunk {

/// Those rows of `array`, broadcast to a batch of `dims`. They share its elements if it has those
/// dimensions already, and are a copy otherwise.
Array take_rows(const Array& array, IndexRange rows, const Array::Extents& dims);

/// Sets the elements of `target` to those of `source`, or adds those. Booleans add as in logic.
void store(const Array& source, const Array& target, bool add);

}  // namespace headrace::chunk
