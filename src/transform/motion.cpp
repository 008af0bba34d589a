#include "transform/motion.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "math/circle.hpp"

namespace headrace {

int parse_axis(std::string_view name, std::string_view option) {
  const auto* const found = std::ranges::find(axis_names, name);
  if (found == axis_names.end())
    fail("{} has the axis {}; it must be x, y or z", option, excerpt(name));
  return static_cast<int>(found - axis_names.begin());
}

namespace transform {
namespace {

using math::Vec3d;

/// Each option has numbers of its own, so that setting one does not change what another draws.
enum class Draw : std::uint8_t { mirror, rotation, scale, shift };

double uniform(Key key, Draw draw, int number = 0) {
  const std::uint64_t bits = key.child(static_cast<std::uint64_t>(draw)).child(number).bits();
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

/// Turns `axes` by a unit quaternion that is uniform on its sphere (Shoemake 1992).
void turn_anyhow(Key key, std::span<Vec3d, 3> axes) {
  const double share = uniform(key, Draw::rotation);
  const math::Vec2 a = math::on_unit_circle(uniform(key, Draw::rotation, 1));
  const math::Vec2 b = math::on_unit_circle(uniform(key, Draw::rotation, 2));
  const double first = std::sqrt(1 - share), second = std::sqrt(share);
  const Vec3d vector{first * a.x, first * a.y, second * b.x};
  for (Vec3d& axis : axes) {
    const Vec3d twice = cross(vector, axis) * 2.0;
    axis = axis + twice * (second * b.y) + cross(vector, twice);
  }
}

/// Calls `action` with a zero of the array's type.
template <class Action>
void visit_real(const Array& array, const Action& action) {
  array.dtype() == DType::float32 ? action(0.0F) : action(0.0);
}

/// Multiplies each row by a matrix, in which `entry(i, j)` takes component j to component i.
template <int width, class Entry>
Array multiplied(const Array& rows, const Entry& entry) {
  Array result(rows.dtype(), rows.shape());
  visit_real(rows, [&]<class T>(T) {
    std::array<std::array<T, width>, width> matrix;
    for (int i = 0; i < width * width; ++i)
      matrix[i / width][i % width] = static_cast<T>(entry(i / width, i % width));
    const T* __restrict const from = rows.values<T>().data();
    T* __restrict const to = result.values<T>().data();
    for (std::size_t row = 0, count = rows.size() / width; row < count; ++row) {
      for (int i = 0; i < width; ++i) {
        T sum = matrix[i][0] * from[row * width];
        for (int j = 1; j < width; ++j) sum += matrix[i][j] * from[row * width + j];
        to[row * width + i] = sum;
      }
    }
  });
  return result;
}

}  // namespace

void check_options(const AugmentOptions& options) {
  const auto [axis, most] = options.rotate.value_or(RandomRotation());
  if (axis && (*axis < 0 || *axis > 2)) fail("rotate has the axis {}; it must be 0, 1 or 2", *axis);
  if (most && !axis) fail("rotate has a greatest angle, and needs an axis for it");
  if (most && !(*most >= 0 && *most <= 2 * math::pi))
    fail("rotate has the angle {}; it must be in radians, from 0 to 2 pi", *most);
  if (const auto [low, high] = options.scale.value_or(std::array{1.0, 1.0});
      !(low > 0 && low <= high && std::isfinite(high))) {
    fail("scale is ({}, {}); it must be two positive numbers, with the lower first", low, high);
  }
  for (const char& name : options.mirror) parse_axis({&name, 1}, "mirror");
  if (options.translate.size() > 3 || !std::ranges::all_of(options.translate, [](double x) {
        return x >= 0 && std::isfinite(x);
      })) {
    fail("translate is {}; it must be the greatest shift, or one for each axis, and not negative",
         fmt::join(options.translate, ", "));
  }
}

Motion::Motion(const AugmentOptions& options, int dims, Key key) {
  auto& [axes, offset, scale] = similarity_;
  for (int axis = 0; axis < 3; ++axis) {
    if (options.mirror.find(axis_names[axis]) == std::string::npos) continue;
    if (axis >= dims)
      fail("mirror has the axis {}, and the points are {}-D", axis_names[axis], dims);
    if (uniform(key, Draw::mirror, axis) < 0.5) continue;
    axes[axis][axis] = -1;
    handedness_ = -handedness_;
  }

  if (options.rotate && !options.rotate->axis && dims == 3) {
    turns_.fill(true);
    turn_anyhow(key, axes);
  } else if (options.rotate) {
    const int about = options.rotate->axis.value_or(2), u = (about + 1) % 3, v = (about + 2) % 3;
    if (std::max(u, v) >= dims) fail("{}-D points cannot rotate about {}", dims, axis_names[about]);
    turns_[u] = turns_[v] = true;
    const double most_turns = options.rotate->most.value_or(math::pi) / (2 * math::pi);
    const auto [cosine, sine] =
        math::on_unit_circle((2 * uniform(key, Draw::rotation) - 1) * most_turns);
    for (Vec3d& axis : axes) {
      const Vec3d before = axis;
      axis[u] = cosine * before[u] - sine * before[v];
      axis[v] = sine * before[u] + cosine * before[v];
    }
  }

  const auto [low, high] = options.scale.value_or(std::array{1.0, 1.0});
  scale = low + (high - low) * uniform(key, Draw::scale);
  const std::vector<double>& most = options.translate;
  if (most.size() > 1 && std::ssize(most) != dims)
    fail("translate has {} numbers, and the points are {}-D", most.size(), dims);
  for (int axis = 0; axis < dims && !most.empty(); ++axis) {
    offset[axis] = (2 * uniform(key, Draw::shift, axis) - 1) * most[axis % most.size()];
  }
}

std::array<Array, 3> Motion::move_columns(const std::array<const Array*, 3>& columns,
                                          bool are_points) const {
  std::array<Array, 3> moved;
  for (int axis = 0; axis < 3; ++axis) {
    if (columns[axis] == nullptr) continue;
    moved[axis] = Array(columns[axis]->dtype(), columns[axis]->shape());
    visit_real(moved[axis], [&]<class T>(T) {
      // An axis that does not mix with this one has the factor 0, so this one may stand in for it.
      math::Vec3<const T*> from;
      math::Vec3<T> factors;
      for (int other = 0; other < 3; ++other) {
        from[other] = columns[mixes(axis, other) ? other : axis]->values<T>().data();
        factors[other] = static_cast<T>(similarity_.axes[other][axis] * (are_points ? scale() : 1));
      }
      const auto shift = static_cast<T>(are_points ? similarity_.offset[axis] : 0);
      T* __restrict const to = moved[axis].values<T>().data();
      for (std::size_t i = 0, count = moved[axis].size(); i < count; ++i) {
        to[i] = factors.x * from.x[i] + factors.y * from.y[i] + factors.z * from.z[i] + shift;
      }
    });
  }
  return moved;
}

Array Motion::turn_rows(const Array& rows, int width, double sign) const {
  const auto turn = [&](int i, int j) { return similarity_.axes[j][i]; };
  const auto vector = [&](int i, int j) { return sign * turn(i, j); };
  const auto tensor = [&, n = width == 4 ? 2 : 3](int i, int j) {
    return sign * turn(i / n, j / n) * turn(i % n, j % n);
  };
  const auto symmetric = [&](int i, int j) {
    constexpr std::array<int, 6> place{0, 4, 8, 1, 5, 2}, mirrored{0, 4, 8, 3, 7, 6};
    return tensor(place[i], place[j]) + (j < 3 ? 0 : tensor(place[i], mirrored[j]));
  };
  if (width == 2) return multiplied<2>(rows, vector);
  if (width == 3) return multiplied<3>(rows, vector);
  if (width == 4) return multiplied<4>(rows, tensor);
  return width == 6 ? multiplied<6>(rows, symmetric) : multiplied<9>(rows, tensor);
}

Array times(const Array& values, double factor) {
  return multiplied<1>(values, [factor](int /*i*/, int /*j*/) { return factor; });
}

}  // namespace transform
}  // namespace headrace
