#pragma once

#include <span>
#include <string>

#include "cpu/kernels.hpp"
#include "headrace/batch.hpp"
#include "headrace/sample.hpp"
#include "sample/column_view.hpp"

namespace headrace::sample {

/// Throws InvalidInput unless it is float32 or float64.
cpu::Precision precision_of(DType dtype);

[[noreturn]] void fail_name_taken(const std::string& parameter);

/// A sampler's result in the making: columns of one length and type.
class Output {
 public:
  /// Throws InvalidInput for a negative count or a type that is not floating.
  Output(std::int64_t count, DType dtype);

  std::size_t count() const { return count_; }
  cpu::Precision precision() const { return precision_of(dtype_); }
  const Batch& batch() const { return batch_; }
  ColumnViews columns(std::span<const std::string> names) const;

  /// Adds uninitialised columns, padded as the kernels need. Throws InvalidInput if a name is
  /// taken, as it can be by a parameter.
  ColumnViews add(std::span<const std::string> names);
  /// Shares out `measure` among the rows, as the column "area", before the last `trailing` columns.
  void add_area(double measure, std::size_t trailing);
  /// Copies these rows of `source`, which has the same columns, to the rows from `first` on.
  void copy_rows(const Output& source, std::span<const std::size_t> rows, std::size_t first);
  /// The columns, with the rows sorted as the parameterization asks.
  Batch finish(const Parameterization& parameterization) const;

 private:
  std::int64_t count_;
  DType dtype_;
  Batch batch_;
};

}  // namespace headrace::sample
