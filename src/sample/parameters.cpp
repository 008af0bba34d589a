#include "backend/cpu/run.hpp"
#include "base/parallel.hpp"
#include "query/schema.hpp"
#include "shape/formulas.hpp"
#include "simd/uniform_stream.hpp"

namespace headrace {

Batch sample_parameters(const Parameterization& parameterization, std::int64_t count,
                        const ParameterOptions& options) {
  check_request({.count = count});
  const shape::ParameterSpace space(parameterization, {});
  Batch arrays;
  std::vector<kernel::Output> outputs;
  for (int i = 0; i < std::ssize(space.names()); ++i) {
    arrays.set(space.names()[i], Array(DType::float64, {count, 1}));
    outputs.push_back(
        {kernel::Quantity::parameter, i, query::column_of(arrays.at(space.names()[i]))});
  }

  const simd::UniformStream stream(options.sequence, Key(options.seed), space.draws());
  parallel_ranges("sampling", count, simd::block_size, [&](std::size_t begin, std::size_t end) {
    simd::Scratch scratch;
    const auto values = simd::draw_parameters(space.view(), end - begin,
                                              stream.rows(begin, end - begin), 0, scratch);
    for (const auto& output : outputs)
      output.column.write_from(begin, end - begin, values[output.index]);
  });
  cpu::finish_drawn({.program = {.parameters = space.view()},
                     .evaluates = false,
                     .outputs = math::span_of(outputs),
                     .order = space.order()},
                    count);
  return arrays;
}

std::array<double, 2> extremes(const Expr& formula, const Parameterization& parameterization) {
  const shape::ParameterSpace space(parameterization, formula.variables());
  const auto [least, greatest] = shape::ranges({&formula, 1}, space)[0];
  return {least, greatest};
}

}  // namespace headrace
