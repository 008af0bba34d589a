#include "shape/parameter_space.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "simd/uniform_stream.hpp"

namespace headrace::shape {
namespace {

using Group = Parameterization::Group;

constexpr std::size_t spread_scenarios = 1024;
constexpr std::size_t most_corner_scenarios = 4096;

double value_at(const Group& group, std::size_t row, std::size_t column) {
  return (*group.values)[row * group.names.size() + column];
}

/// The rows with the least and the greatest value.
std::pair<std::size_t, std::size_t> extreme_rows(const Group& group, std::size_t column) {
  std::size_t least = 0;
  std::size_t greatest = 0;
  for (std::size_t row = 1; row < group.rows(); ++row) {
    if (value_at(group, row, column) < value_at(group, least, column)) least = row;
    if (value_at(group, row, column) > value_at(group, greatest, column)) greatest = row;
  }
  return {least, greatest};
}

}  // namespace

ParameterSpace::ParameterSpace(Parameterization parameterization, std::span<const std::string> used)
    : parameterization_(std::move(parameterization)),
      names_(parameterization_.names()),
      used_(used.begin(), used.end()) {
  for (const std::string& name : used) {
    if (std::ranges::count(names_, name) == 0) {
      fail("parameter '{}' has no range; give it a value or a range in the parameterization", name);
    }
  }
  for (const Group& group : parameterization_.groups()) {
    for (std::size_t column = 0; column < group.names.size(); ++column) {
      const auto [least, greatest] = extreme_rows(group, column);
      intervals_.push_back({value_at(group, least, column), value_at(group, greatest, column)});
      views_.push_back({math::span_of(*group.values), group.rows(),
                        static_cast<std::uint32_t>(column),
                        static_cast<std::uint32_t>(group.names.size()), group.is_range,
                        static_cast<std::uint32_t>(draws_)});
    }
    draws_ += static_cast<std::size_t>(group.rows() > 1);
  }
  make_scenarios();
}

ParameterSpace ParameterSpace::with_rows(std::size_t group,
                                         std::span<const std::uint32_t> rows) const {
  Parameterization some;
  for (const Group& own : parameterization_.groups()) {
    const std::size_t columns = own.names.size();
    if (own.is_range) {
      some = some.with(own.names[0], own.values->front(), own.values->back());
    } else if (&own != &parameterization_.groups()[group]) {
      some = some.with_table(own.names, *own.values);
    } else {
      std::vector<double> values;
      for (const std::uint32_t row : rows) {
        std::copy_n(&(*own.values)[row * columns], columns, std::back_inserter(values));
      }
      some = some.with_table(own.names, std::move(values));
    }
  }
  return {std::move(some), used_};
}

kernel::RowOrder ParameterSpace::order() const {
  const auto& order = parameterization_.order();
  if (!order) return {};
  return {static_cast<int>(std::ranges::find(names_, order->key) - names_.begin()),
          order->descending ? -1 : 1};
}

simd::Rows ParameterSpace::scenarios(std::size_t first, std::size_t count, simd::Scratch& scratch,
                                     std::size_t copies) const {
  auto** const columns = scratch.column<double*>(names_.size());
  for (std::size_t p = 0; p < names_.size(); ++p) {
    columns[p] = scratch.column(count);
    for (std::size_t i = 0; i < count; ++i) {
      columns[p][i] = scenarios_[p][(first + i) / copies % scenario_count_];
    }
  }
  return {count, scratch.triple(count), {columns, names_.size()}};
}

void ParameterSpace::make_scenarios() {
  const std::vector<Group>& groups = parameterization_.groups();
  std::vector<std::vector<std::size_t>> corner_rows(groups.size());
  std::size_t combinations = 1;
  std::size_t spread = 0;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (std::size_t column = 0; column < groups[g].names.size(); ++column) {
      const auto [least, greatest] = extreme_rows(groups[g], column);
      if (least == greatest || std::ranges::count(used_, groups[g].names[column]) == 0) continue;
      corner_rows[g].insert(corner_rows[g].end(), {least, greatest});
      spread = std::max({spread, spread_scenarios, groups[g].rows()});
    }
    if (corner_rows[g].empty()) corner_rows[g] = {0};
    combinations = std::min(combinations * corner_rows[g].size(), most_corner_scenarios + 1);
  }
  const bool takes_every_corner = combinations <= most_corner_scenarios;

  scenario_count_ = combinations + spread;
  scenarios_ = simd::Columns(names_.size(), scenario_count_);
  if (groups.empty()) return;
  const simd::Columns uniform =
      simd::UniformStream(Sequence::sobol, Key(0), groups.size()).rows(0, scenario_count_);
  std::size_t parameter = 0;
  std::size_t period = 1;
  for (std::size_t g = 0; g < groups.size(); period *= corner_rows[g++].size()) {
    const Group& group = groups[g];
    const std::vector<std::size_t>& corners = corner_rows[g];
    for (std::size_t column = 0; column < group.names.size(); ++column) {
      const kernel::Parameter& view = views_[parameter];
      double* const values = scenarios_[parameter++];
      for (std::size_t i = 0; i < spread; ++i) {
        const bool in_turn = !group.is_range && i < group.rows();
        values[i] = in_turn ? value_at(group, i, column) : view.drawn(uniform[g][i]);
      }
      for (std::size_t i = 0; i < combinations; ++i) {
        const auto at_random = static_cast<std::size_t>(uniform[g][i] * corners.size());
        const std::size_t corner = takes_every_corner ? i / period % corners.size() : at_random;
        values[spread + i] = value_at(group, corners[corner], column);
      }
    }
  }
}

}  // namespace headrace::shape
