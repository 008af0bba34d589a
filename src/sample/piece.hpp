#pragma once

#include <vector>

#include "kernel/draws.hpp"
#include "sample/criteria.hpp"
#include "sample/face.hpp"

namespace headrace::sample {

using kernel::Verdict;

/// A rectangle of a face's u and v.
struct Piece {
  /// An upper bound on its area.
  double weight() const { return face->peak_density * du * dv; }

  const Face* face;
  double u = 0, v = 0, du = 1, dv = 1;
  Verdict verdict = Verdict::test_each;
};

/// Cuts the heavier pieces up, and drops those that cannot hold a point of the shape's boundary
/// that meets the criteria. Returns false if none could be cut.
bool refine(std::vector<Piece>& pieces, const Criteria& criteria);

}  // namespace headrace::sample
