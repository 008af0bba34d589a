#pragma once

#include "math/portable.hpp"

namespace headrace::math {

template <class Real>
struct Vec3 {
  Real x, y, z;

  HEADRACE_KERNEL const Real& operator[](int axis) const {
    return axis == 0 ? x : (axis == 1 ? y : z);
  }
  HEADRACE_KERNEL Real& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
};

using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;

/// From anything indexed by axis, such as a Point or a Vec3 of another type.
template <class Real = double, class Triple>
HEADRACE_KERNEL Vec3<Real> to_vec3(const Triple& p) {
  return {Real(p[0]), Real(p[1]), Real(p[2])};
}

template <class Real>
HEADRACE_KERNEL Vec3<Real> operator+(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class Real>
HEADRACE_KERNEL Vec3<Real> operator-(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class Real>
HEADRACE_KERNEL Vec3<Real> operator-(const Vec3<Real>& a) {
  return {-a.x, -a.y, -a.z};
}

template <class Real>
HEADRACE_KERNEL Vec3<Real> operator*(const Vec3<Real>& a, const Real& factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}

/// a * factor + b.
template <class Real>
HEADRACE_KERNEL Vec3<Real> mul_add(const Vec3<Real>& a, const Real& factor, const Vec3<Real>& b) {
  return {mul_add(a.x, factor, b.x), mul_add(a.y, factor, b.y), mul_add(a.z, factor, b.z)};
}

template <class Real>
HEADRACE_KERNEL Real dot(const Vec3<Real>& a, const Vec3<Real>& b) {
  return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z));
}

template <class Real>
HEADRACE_KERNEL Vec3<Real> cross(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class Real>
HEADRACE_KERNEL Real length(const Vec3<Real>& a) {
  return sqrt(dot(a, a));
}

template <class Real>
HEADRACE_KERNEL Vec3<Real> min(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

template <class Real>
HEADRACE_KERNEL Vec3<Real> max(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

template <class Mask, class Real>
HEADRACE_KERNEL Vec3<Real> select(Mask condition, const Vec3<Real>& yes, const Vec3<Real>& no) {
  return {select(condition, yes.x, no.x), select(condition, yes.y, no.y),
          select(condition, yes.z, no.z)};
}

/// The largest magnitude of a component.
template <class Real>
HEADRACE_KERNEL Real max_norm(const Vec3<Real>& a) {
  return max(abs(a.x), max(abs(a.y), abs(a.z)));
}

/// The first axis along which `a` is greatest.
template <class T>
HEADRACE_KERNEL int greatest_axis(const Vec3<T>& a) {
  return a.x >= a.y && a.x >= a.z ? 0 : (a.y >= a.z ? 1 : 2);
}

/// `a` at unit length, or `fallback` if it has no length.
template <class Real>
HEADRACE_KERNEL Vec3<Real> normalized(const Vec3<Real>& a, const Vec3<Real>& fallback) {
  const Real norm = length(a);
  return select(norm > Real(0), a * (Real(1) / norm), fallback);
}

}  // namespace headrace::math
