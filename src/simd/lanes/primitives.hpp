#pragma once

#include "math/similarity.hpp"
#include "simd/kernels.hpp"
#include "simd/lanes/lanes.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// Reads operands for one vector of rows.
struct OperandsAt {
  Operands operands;
  std::size_t row;

  HEADRACE_KERNEL Doubles operator()(int i) const {
    return operands.stride == 0 ? Doubles(operands.values[i])
                                : Doubles::load(operands.values + i * operands.stride + row);
  }
};

/// For a form in which each point goes its own way, and whose operands are constant.
template <kernel::Form form>
kernel::Hit<Doubles> field_by_lane(const math::Vec3<Doubles>& points, Operands operands,
                                   std::size_t used) {
  StagedVec3<double> staged;
  staged.store(points);
  StagedVec3<double> gradients{};
  StagedVec3<double> normals{};
  double values[width]{};
  double parts[width]{};
  for (std::size_t lane = 0; lane < at_most(used, width); ++lane) {
    const kernel::Hit<double> hit = kernel::primitive_field<form>(
        staged.get(lane), operands.count, [&](int i) { return operands.values[i]; });
    values[lane] = hit.value;
    parts[lane] = hit.part;
    gradients.set(lane, hit.gradient);
    normals.set(lane, hit.normal);
  }
  return {.value = Doubles::load(values),
          .gradient = gradients.load(),
          .normal = normals.load(),
          .part = Doubles::load(parts)};
}

template <kernel::Form form>
void form_field(Operands operands, std::size_t count, Columns3 points, HitColumns out) {
  std::size_t row = 0;
  const auto field = [&](const math::Vec3<Doubles>& point) __attribute__((always_inline)) {
    if constexpr (form == kernel::Form::long_polygon) {
      return field_by_lane<form>(point, operands, count - row);
    } else {
      return kernel::primitive_field<form>(point, operands.count, OperandsAt{operands, row});
    }
  };
  // Each level of detail has a loop of its own, which computes nothing more.
  for (; row < count && out.gradient.x == nullptr; row += width) {
    field(load(points, row)).value.store(out.value + row);
  }
  for (; row < count && out.closest.x == nullptr; row += width) {
    const kernel::Hit<Doubles> hit = field(load(points, row));
    hit.value.store(out.value + row);
    store(hit.gradient, out.gradient, row);
  }
  for (; row < count; row += width) {
    const kernel::Hit<Doubles> hit = kernel::with_closest_point(load(points, row), field);
    hit.value.store(out.value + row);
    store(hit.gradient, out.gradient, row);
    store(hit.normal, out.normal, row);
    store(hit.closest, out.closest, row);
    hit.part.store(out.part + row);
    hit.face.store(out.face + row);
  }
}

inline void primitive_field(kernel::Form form, Operands operands, std::size_t count,
                            Columns3 points, const HitColumns& out) {
  kernel::with_form(form, [&](auto constant) {
    form_field<decltype(constant)::form>(operands, count, points, out);
  });
}

inline void transform(Transform what, Operands similarity, std::size_t count, Columns3 from,
                      Columns3 to) {
  const auto map_at = [&](std::size_t row) __attribute__((always_inline)) {
    return math::Similarity<Doubles>::from(OperandsAt{similarity, row});
  };
  const auto run = [&](const auto& map, std::size_t row) __attribute__((always_inline)) {
    const math::Vec3<Doubles> v = load(from, row);
    store(what == Transform::undo ? map.undo(v)
                                  : (what == Transform::apply ? map.apply(v) : map.turn(v)),
          to, row);
  };
  if (similarity.stride != 0) {
    for (std::size_t row = 0; row < count; row += width) run(map_at(row), row);
    return;
  }
  const auto fixed = map_at(0);
  for (std::size_t row = 0; row < count; row += width) run(fixed, row);
}

inline void unit_circle(std::size_t count, const double* turns, double* cosine, double* sine) {
  for (std::size_t row = 0; row < count; row += width) {
    const auto point = math::on_unit_circle(Doubles::load(turns + row));
    point.x.store(cosine + row);
    point.y.store(sine + row);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
