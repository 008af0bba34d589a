#pragma once

#include <cstdint>
#include <vector>

#include "sample/criteria.hpp"
#include "sample/face.hpp"

namespace headrace::sample {

/// What is known of the exposure of some points of a face.
enum class Verdict : std::uint8_t { test_each, drop, keep, keep_turned };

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
