#pragma once

#include <cstdint>
#include <unordered_map>

#include "headrace/geometry_source.hpp"
#include "pipeline/fingerprint.hpp"

namespace headrace::recipe {

/// Of the options that decide the points. A function counts only as being there. Stored loader
/// states hold this, so a newer option is added only when it is set.
pipeline::Fingerprint fingerprint_of(const SampleRequest& request, const ShapeOptions& options);

/// Hashes shapes, and each tree only once, since many may differ in their parameters alone.
class ShapeHasher {
 public:
  void add(const Shape& shape, pipeline::Fingerprint& print);

 private:
  std::unordered_map<const void*, std::uint64_t> trees_;
};

}  // namespace headrace::recipe
