#pragma once

#include "cells/values.hpp"
#include "math/vec3.hpp"

namespace headrace::cells {

using math::Vec3d;

/// A mesh's points, for random access. They are copied only if they must be decoded, and float32
/// stays float32.
class Points {
 public:
  explicit Points(const Values& coordinates)
      : is_single_(coordinates.type() == Scalar::f32),
        data_(is_real(coordinates.type()) ? coordinates.data() : nullptr) {
    if (data_ != nullptr) return;
    copy_ = coordinates.copy(is_single_ ? Scalar::f32 : Scalar::f64);
    data_ = static_cast<const char*>(copy_.get());
  }

  Vec3d operator[](std::size_t i) const { return is_single_ ? at<float>(i) : at<double>(i); }

 private:
  template <class Real>
  Vec3d at(std::size_t i) const {
    Real point[3];
    std::memcpy(point, data_ + i * sizeof point, sizeof point);
    return math::to_vec3(point);
  }

  bool is_single_;
  const char* data_;
  std::shared_ptr<void> copy_;
};

}  // namespace headrace::cells
