#pragma once

#include <span>
#include <string>
#include <vector>

#include "expr/tape.hpp"
#include "headrace/parameters.hpp"
#include "kernel/draws.hpp"
#include "shape/rows.hpp"

namespace headrace::shape {

/// Draws the values of a Parameterization, and knows how far they reach.
class ParameterSpace {
 public:
  /// `used` are the variables that formulas will read. Throws InvalidInput if one has no values.
  ParameterSpace(Parameterization parameterization, std::span<const std::string> used);

  const Parameterization& parameterization() const { return parameterization_; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<expr::Interval>& intervals() const { return intervals_; }
  bool varies(std::size_t parameter) const {
    return intervals_[parameter].low < intervals_[parameter].high;
  }

  /// How many uniform numbers a row needs.
  std::size_t draws() const { return draws_; }
  const std::vector<kernel::ParameterView>& views() const { return views_; }
  /// Columns of values, from the `draws()` columns of `uniform` that start at `first_column`.
  double* const* draw(std::size_t count, const cpu::Columns& uniform, std::size_t first_column,
                      cpu::Scratch& scratch) const;

  /// Rows that stand for all values of the used parameters: their extremes in combination, every
  /// row of each table, and a well-spread sample of the ranges.
  std::size_t scenario_count() const { return scenario_count_; }
  /// The scenarios from `first` on, each `copies` times and round again after the last, with
  /// uninitialised points.
  Rows scenarios(std::size_t first, std::size_t count, cpu::Scratch& scratch,
                 std::size_t copies = 1) const;

 private:
  void make_scenarios(std::span<const std::string> used);

  Parameterization parameterization_;
  std::vector<std::string> names_;
  std::vector<expr::Interval> intervals_;
  std::vector<kernel::ParameterView> views_;
  std::size_t draws_ = 0;
  std::size_t scenario_count_ = 0;
  cpu::Columns scenarios_;
};

}  // namespace headrace::shape
