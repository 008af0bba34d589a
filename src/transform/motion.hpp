#pragma once

#include <array>

#include "base/key.hpp"
#include "headrace/transforms.hpp"
#include "math/similarity.hpp"

namespace headrace::transform {

/// Throws InvalidInput for a value out of range.
void check_options(const AugmentOptions& options);

/// One item's random motion, and what it does to arrays. Those are of floats and on the host, and
/// each result is a new array.
class Motion {
 public:
  /// Throws InvalidInput if the options name an axis that a space of `dims` cannot turn about or
  /// mirror.
  Motion(const AugmentOptions& options, int dims, Key key);

  double scale() const { return similarity_.scale; }
  /// -1 if it is a reflection, else 1.
  double handedness() const { return handedness_; }
  /// Whether any motion with these options takes points out of their plane of constant z.
  bool tilts() const { return turns_[2]; }
  /// What z is multiplied by, unless the motion tilts.
  double z_sign() const { return similarity_.axes[2].z; }
  /// Whether any motion with these options takes some of one axis into the other, different one.
  bool mixes(int first, int second) const { return turns_[first] && turns_[second]; }

  /// Moves points or turns directions, which have a column for each axis. An axis may be null if it
  /// mixes with none that is there.
  std::array<Array, 3> move_columns(const std::array<const Array*, 3>& columns,
                                    bool are_points) const;
  /// Turns rows of `width` components, and multiplies them by `sign`. 2 and 3 make a vector, 4 and
  /// 9 a tensor, and 6 a symmetric one in VTK's order: xx, yy, zz, xy, yz, xz.
  Array turn_rows(const Array& rows, int width, double sign) const;

 private:
  math::Similarity<double> similarity_ = math::Similarity<double>::identity();
  double handedness_ = 1;
  std::array<bool, 3> turns_{};
};

Array times(const Array& values, double factor);

}  // namespace headrace::transform
