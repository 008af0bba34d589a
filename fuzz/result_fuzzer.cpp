// Gives bytes to the readers of results, and checks the rows and edges that come of them.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/text.hpp"
#include "headrace/errors.hpp"
#include "headrace/results.hpp"

namespace {

using namespace headrace;

void require(bool holds) {
  if (!holds) std::abort();
}

void check(const Result& result, At at) {
  const std::int64_t count = at == At::cells ? result.cell_count() : result.point_count();
  for (const Field& field : at == At::cells ? result.cell_data() : result.point_data()) {
    require(field.tuples == count && to_utf8(field.name) == field.name);
  }
  const Batch rows = result.rows({.at = at, .dtype = DType::float64});
  const std::span<const std::int64_t> numbers = rows.at("row").values<std::int64_t>();
  require(std::ranges::is_sorted(numbers) && (numbers.empty() || numbers.back() < count));
  require(
      std::ranges::all_of(rows.at("area").values<double>(), [](double area) { return area >= 0; }));
  for (const auto& [name, column] : rows) require(column.shape()[0] == std::ssize(numbers));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const Result result = Result::from_bytes({{{reinterpret_cast<const char*>(data), size}}});
    const Array edges = result.edges();
    for (const std::int64_t point : edges.values<std::int64_t>())
      require(point < result.point_count());
    check(result, At::points);
    check(result, At::cells);
  } catch (const InvalidInput& error) {
    require(printable(error.what()) == error.what());
  }
  return 0;
}
