#include "picture/typical.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "headrace/sample.hpp"
#include "picture/text.hpp"
#include "shape/flat_csg.hpp"

namespace headrace::picture {

TypicalShape typical_shape(const Shape& shape, const Batch& columns) {
  const std::vector<std::string>& names = shape::flat_csg_of(shape).variables;
  if (names.empty()) return {shape.with_parameters({}), ""};
  const bool has_all = std::ranges::all_of(names, [&](const std::string& name) {
    const Array* column = columns.find(name);
    return column != nullptr && column->size() == columns.at(names[0]).size();
  });
  if (!has_all) shape.bounds();  // Throws for a parameter that has no values anywhere.
  const Batch rows = has_all ? columns : sample_parameters(shape.parameterization(), 1000);

  std::vector<Array> arrays;
  std::vector<double> spreads;
  std::vector<double> distances(rows.at(names[0]).size());
  for (const std::string& name : names) {
    const auto values = arrays.emplace_back(rows.at(name).as(DType::float64)).values<double>();
    const auto [low, high] = std::ranges::minmax(values);
    const double spread = spreads.emplace_back(high - low);
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / values.size();
    for (std::size_t row = 0; row < values.size() && spread > 0; ++row) {
      distances[row] += std::pow((values[row] - mean) / spread, 2);
    }
  }
  const auto row = std::ranges::min_element(distances) - distances.begin();

  Parameterization fixed;
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const double value = arrays[i].values<double>()[row];
    fixed = fixed.with(names[i], value);
    if (spreads[i] == 0) continue;
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", names[i],
                        number_text(value, spreads[i] / 100));
  }
  return {shape.with_parameters(fixed), text};
}

}  // namespace headrace::picture
