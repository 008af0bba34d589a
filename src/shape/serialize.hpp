#pragma once

#include <string>

#include "headrace/shape.hpp"

namespace headrace::shape {

/// Bytes that identify a shape in every release, as the fingerprints of loader states need.
std::string geometry_bytes(const Shape& shape);

}  // namespace headrace::shape
