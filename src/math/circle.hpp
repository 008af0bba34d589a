#pragma once

#include "math/portable.hpp"

namespace headrace::math {

inline constexpr double pi = 3.141592653589793;

template <class Real>
struct Vec2 {
  Real x, y;
};

/// The cosine and sine of a fraction of a whole turn, within 2 units in the last place. The
/// libraries' own functions differ between processors, and this one does not.
template <class Real>
HEADRACE_KERNEL Vec2<Real> on_unit_circle(Real turns) {
  const Real within_turn = turns - floor(turns);
  const Real quarter = floor(mul_add(within_turn, Real(4.0), Real(0.5)));
  const Real angle = (within_turn - quarter * Real(0.25)) * Real(2 * pi);
  const Real square = angle * angle;

  // Taylor's series, whose next terms are below 1e-17 within an eighth of a turn.
  constexpr double inverse_factorials[] = {1.0,
                                           1.0,
                                           1.0 / 2,
                                           1.0 / 6,
                                           1.0 / 24,
                                           1.0 / 120,
                                           1.0 / 720,
                                           1.0 / 5040,
                                           1.0 / 40320,
                                           1.0 / 362880,
                                           1.0 / 3628800,
                                           1.0 / 39916800,
                                           1.0 / 479001600,
                                           1.0 / 6227020800,
                                           1.0 / 87178291200,
                                           1.0 / 1307674368000,
                                           1.0 / 20922789888000,
                                           1.0 / 355687428096000};
  Real cosine(inverse_factorials[16]);
  Real sine(inverse_factorials[17]);
  for (int power = 14; power >= 0; power -= 2) {
    cosine = mul_add(cosine, -square, Real(inverse_factorials[power]));
    sine = mul_add(sine, -square, Real(inverse_factorials[power + 1]));
  }
  sine = sine * angle;

  const auto odd = abs(quarter - Real(2.0)) == Real(1.0);
  const Real sign = select(abs(quarter - Real(2.5)) < Real(1.0), Real(-1.0), Real(1.0));
  return {select(odd, -sine, cosine) * sign, select(odd, cosine, sine) * sign};
}

/// Two independent standard normal numbers from two that are uniform in (0, 1), by Box and Muller.
template <class Real>
HEADRACE_KERNEL Vec2<Real> gaussian_pair(Real u, Real v) {
  const Real radius = sqrt(Real(-2.0) * log(u));
  const Vec2<Real> direction = on_unit_circle(v);
  return {direction.x * radius, direction.y * radius};
}

}  // namespace headrace::math
