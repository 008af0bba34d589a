#pragma once

#include "base/device_copies.hpp"
#include "base/lazy.hpp"
#include "sample/criteria.hpp"

namespace headrace::sample {

/// Builds and owns a kernel::Plan, and knows the measure of the set that it samples. A plan depends
/// on the request alone, never on the seed or on earlier calls, and must not outlive its shape.
class Plan {
 public:
  /// Below this acceptance rate, sampling would seem to hang, and is refused.
  static constexpr double least_rate = 1e-6;

  const shape::CompiledShape& shape() const { return shape_; }
  const kernel::Plan& flat() const { return flat_; }
  /// The set's volume or area, averaged over the parameters.
  double measure() const { return measure_; }
  /// All of the set lies within it.
  const math::Aabb& box() const { return box_; }

  DeviceCopies device_copies;
  /// Has a value once float32 is known to resolve the set.
  Lazy<bool> fits_float32;

 protected:
  Plan(const shape::CompiledShape& shape, const Condition& condition, bool in_volume)
      : shape_(shape),
        criteria_(condition.formula, shape, in_volume),
        flat_{.criteria = criteria_.flat()},
        box_(shape.bounds()) {}

  /// The acceptance rate in one block of candidates.
  double rough_rate() const;
  /// The acceptance rate with a standard error of about 0.1% of it, unless it is tiny. With
  /// `in_slices`, each block takes a slice of the first uniform column, which is faster if that
  /// column chooses among many places.
  double precise_rate(bool in_slices = false) const;
  /// Refuses slivers if an equality selects so little that it may have found nothing else.
  /// Candidates come from the measure `proposed`, out of `whole`.
  void guard_against_slivers(double proposed, double whole);

  const shape::CompiledShape& shape_;
  Criteria criteria_;
  kernel::Plan flat_;
  math::Aabb box_;
  double measure_ = 0;

 private:
  std::size_t count_accepted(simd::Columns uniform) const;
};

}  // namespace headrace::sample
