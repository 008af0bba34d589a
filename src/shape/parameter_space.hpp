#pragma once

#include <span>
#include <string>
#include <vector>

#include "expr/tape.hpp"
#include "headrace/parameters.hpp"
#include "kernel/program.hpp"
#include "simd/rows.hpp"

namespace headrace::shape {

/// A Parameterization as flat arrays, with the ranges of its values.
class ParameterSpace {
 public:
  /// `used` are the variables that formulas will read. Throws InvalidInput if one has no values.
  ParameterSpace(Parameterization parameterization, std::span<const std::string> used);

  /// The same with only some rows of the table that is this group.
  ParameterSpace with_rows(std::size_t group, std::span<const std::uint32_t> rows) const;

  const Parameterization& parameterization() const { return parameterization_; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<expr::Interval>& intervals() const { return intervals_; }
  bool varies(std::size_t parameter) const {
    return intervals_[parameter].low < intervals_[parameter].high;
  }

  /// How many uniform numbers a row needs.
  std::size_t draws() const { return draws_; }
  kernel::RowOrder order() const;
  math::Span<kernel::Parameter> view() const { return math::span_of(views_); }

  /// Scenarios are rows that stand for all values of the used parameters: their extremes in
  /// combination, every row of each table, and a well-spread sample of the ranges.
  std::size_t scenario_count() const { return scenario_count_; }
  /// The scenarios from `first` on, each `copies` times and round again after the last, with
  /// uninitialised points.
  simd::Rows scenarios(std::size_t first, std::size_t count, simd::Scratch& scratch,
                       std::size_t copies = 1) const;

 private:
  void make_scenarios();

  Parameterization parameterization_;
  std::vector<std::string> names_, used_;
  std::vector<expr::Interval> intervals_;
  std::vector<kernel::Parameter> views_;
  std::size_t draws_ = 0;
  std::size_t scenario_count_ = 0;
  simd::Columns scenarios_;
};

}  // namespace headrace::shape
