#pragma once

#include <vector>

#include "math/bvh.hpp"
#include "sample/patches.hpp"

namespace headrace::sample {

/// Builds and owns a kernel::Classifier.
class Classifier {
 public:
  explicit Classifier(const shape::CompiledShape& shape);

  kernel::Classifier flat() const {
    return {math::span_of(is_decisive_),
            {math::span_of(owners_.nodes()), math::span_of(owners_.items())},
            {math::span_of(with_sheets_.nodes()), math::span_of(with_sheets_.items())}};
  }

  /// True only if all of the patch would be dropped. It finds the seams between boxes, where the
  /// signed distance is 0 and so cannot rule a patch out.
  bool buries(const kernel::Patch& patch) const;

 private:
  const shape::CompiledShape& shape_;
  std::vector<std::uint8_t> is_decisive_;
  math::Bvh<std::uint32_t> owners_;
  math::Bvh<std::uint32_t> with_sheets_;
};

}  // namespace headrace::sample
