#pragma once

#include "cuda/threads/row.hpp"

namespace headrace::cuda {

struct Candidate {
  Vec3d point;
  /// What drawing it has already shown.
  Verdict verdict = Verdict::test_each;
  // On a boundary.
  Vec3d normal{};
  std::uint32_t leaf = 0;
};

}  // namespace headrace::cuda
