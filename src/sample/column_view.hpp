#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "headrace/array.hpp"

namespace headrace::sample {

/// One column of a float32 or float64 array, read and written as doubles.
class ColumnView {
 public:
  /// Column `column` of an array of shape (N, columns), or the whole of one of shape (N).
  explicit ColumnView(const Array& array, std::size_t column = 0)
      : is_single_(array.dtype() == DType::float32),
        stride_(array.shape().size() > 1 ? array.shape()[1] : 1),
        data_(static_cast<char*>(array.data()) + column * size_of(array.dtype())) {}

  /// The array's first element, in every row.
  static ColumnView repeating(const Array& array) {
    ColumnView view(array);
    view.stride_ = 0;
    return view;
  }

  void set(std::size_t row, double value) const { write_from(row, 1, &value); }
  double operator[](std::size_t row) const {
    return typed([&](const auto* data) -> double { return data[row * stride_]; });
  }
  /// `to[i]` becomes the value in row `row_at(i)`.
  template <class RowAt>
  void read(std::size_t count, const RowAt& row_at, double* to) const {
    typed([&](const auto* data) {
      for (std::size_t i = 0; i < count; ++i) to[i] = data[row_at(i) * stride_];
    });
  }
  template <class RowAt>
  void write(std::size_t count, const RowAt& row_at, const double* from) const {
    typed([&]<class T>(T* data) {
      for (std::size_t i = 0; i < count; ++i) data[row_at(i) * stride_] = static_cast<T>(from[i]);
    });
  }
  void write_from(std::size_t first, std::size_t count, const double* from) const {
    write(count, [first](std::size_t i) { return first + i; }, from);
  }

 private:
  template <class Action>
  auto typed(const Action& action) const -> decltype(action(static_cast<float*>(nullptr))) {
    return is_single_ ? action(static_cast<float*>(data_)) : action(static_cast<double*>(data_));
  }

  bool is_single_;
  std::size_t stride_;
  void* data_;
};

using ColumnViews = std::vector<ColumnView>;

}  // namespace headrace::sample
