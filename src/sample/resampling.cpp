// Systematic resampling (Madow 1949): a candidate is taken as often as its share of the density
// says, rounded up or down. The weights are unbiased for any pool of candidates, and in a pool that
// is large enough no candidate is taken twice.

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "sample/candidates.hpp"

namespace headrace::sample {
namespace {

/// A function gets at most so many rows at a time.
constexpr std::size_t chunk_size = 1 << 16;
constexpr std::size_t largest_pool = 1 << 22;

/// Candidates and their densities, which are 0 for those that fail the filter.
struct Pool {
  std::vector<Batch> chunks;
  std::vector<double> densities;
  double peak = 0;
};

class Resampler {
 public:
  Resampler(const Shape& shape, const SampleRequest& request, Key key)
      : request_(request),
        uniform_(uniform_request(request)),
        candidates_(shape, uniform_, key),
        key_(simd::stream_key(request.sequence, key).child(Purpose::resampling)) {}

  void fill(const Batch& result) {
    const auto count = static_cast<std::size_t>(request_.count);
    // Choosing the size of a pool by its own candidates would bias the weights.
    const std::size_t ratio =
        candidates_for_each(draw(std::clamp<std::size_t>(count, 2048, chunk_size)), count);
    for (std::size_t first = 0; first < count;) {
      const std::size_t rows = std::min(count - first, largest_pool / ratio);
      Pool pool = draw(std::max<std::size_t>(rows * ratio, 2048));
      while (pool.peak == 0 && pool.densities.size() < largest_pool / 4)
        pool = draw(4 * pool.densities.size());
      if (pool.peak == 0) fail_zero_density(name());
      take(pool, rows, result, first);
      first += rows;
    }
  }

 private:
  static SampleRequest uniform_request(SampleRequest request) {
    request.gradient = request.gradient || request.density;
    request.density.reset();
    return request;
  }

  std::string name() const { return request_.density ? request_.density->text() : "function"; }

  Array densities_of(const Batch& rows) const {
    const std::size_t size = rows.at("x").size();
    if (request_.density_function) {
      Array values = request_.density_function(rows).as(DType::float64);
      if (values.size() != size)
        fail("the density function must return {} numbers, one for each point, not {}", size,
             values.size());
      return values;
    }
    const expr::Tape tape({&*request_.density, 1}, rows.names());
    std::vector<const double*> inputs;
    inputs.reserve(rows.size());
    for (const auto& [name, column] : rows)
      inputs.push_back(static_cast<const double*>(column.owner().get()));
    Array values =
        backend::output_array(nullptr, DType::float64, {static_cast<std::int64_t>(size)});
    double* const output = values.values<double>().data();
    simd::run_tape(tape.view(), size, inputs.data(), &output);
    return values;
  }

  Pool draw(std::size_t size) {
    Pool pool;
    pool.densities.reserve(size);
    while (pool.densities.size() < size) {
      const auto [columns, passes] =
          candidates_.next(std::min(chunk_size, size - pool.densities.size()));
      const Array values = densities_of(pool.chunks.emplace_back(without_area(columns)));
      for (std::size_t row = 0; const double value : values.values<double>()) {
        const double density = pool.densities.emplace_back(passes[row] ? value : 0);
        if (!cpu::is_valid_density(density)) refuse(density, columns, row);
        pool.peak = std::max(pool.peak, density);
        ++row;
      }
    }
    // Their sum then cannot overflow.
    for (double& density : pool.densities) density /= pool.peak > 0 ? pool.peak : 1;
    return pool;
  }

  [[noreturn]] static void refuse(double density, const Batch& columns, std::size_t row) {
    math::Vec3d point{};
    int dims = 0;
    for (; dims < 3 && columns.find(axis_names[dims]) != nullptr; ++dims)
      point[dims] = columns.at(axis_names[dims]).values<double>()[row];
    cpu::refuse_density(density, point, dims);
  }

  /// So many that under 1% of the rows would be repeats, within a budget.
  static std::size_t candidates_for_each(const Pool& pilot, std::size_t count) {
    const std::size_t most = std::max<std::size_t>(64, (1 << 18) / count);
    const double total = std::reduce(pilot.densities.begin(), pilot.densities.end());
    for (std::size_t ratio = 3; ratio < most && total > 0; ratio += ratio / 2) {
      const double once =
          total * static_cast<double>(ratio) / static_cast<double>(pilot.densities.size());
      double repeats = 0;
      for (const double density : pilot.densities) repeats += std::max(density - once, 0.0);
      if (repeats <= 0.005 * total) return ratio;
    }
    return most;
  }

  void take(const Pool& pool, std::size_t rows, const Batch& result, std::size_t first) const {
    const std::size_t size = pool.densities.size();
    const double total = std::accumulate(pool.densities.begin(), pool.densities.end(), 0.0);
    // Equal steps through a low-discrepancy sequence would keep to one part of the set.
    const bool shuffles = request_.sequence != Sequence::random;
    const simd::Columns uniform =
        simd::uniform_rows({key_.child(first).bits(), 1}, 0, shuffles ? size : 1);
    std::vector<std::uint32_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t i = 1; i < size && shuffles; ++i)
      std::swap(order[i], order[static_cast<std::size_t>(uniform[0][i] * (i + 1))]);

    std::vector<std::size_t> times(size);
    const double step = total / static_cast<double>(rows);
    double passed = 0;
    std::size_t taken = 0, last = 0;
    for (const std::uint32_t i : order) {
      if (pool.densities[i] > 0) last = i;
      passed += pool.densities[i];
      for (; taken < rows && (taken + uniform[0][0]) * step < passed; ++taken) ++times[i];
    }
    // Rounding may have left the sum just short of the last step.
    times[last] += rows - taken;

    const kernel::Column area = query::column_of(result.at("area"));
    for (std::size_t chunk = 0; chunk < pool.chunks.size(); ++chunk) {
      std::vector<std::size_t> chosen;
      for (std::size_t i = chunk * chunk_size; i < std::min(size, (chunk + 1) * chunk_size); ++i) {
        for (std::size_t k = 0; k < times[i]; ++k) {
          area.set(first + chosen.size(), total / static_cast<double>(size) / pool.densities[i]);
          chosen.push_back(i % chunk_size);
        }
      }
      copy_rows(pool.chunks[chunk], chosen, result, first);
      first += chosen.size();
    }
  }

  const SampleRequest& request_;
  SampleRequest uniform_;
  Candidates candidates_;
  Key key_;
};

}  // namespace

void draw_resampled(const Shape& shape, const SampleRequest& request, Key key,
                    const Batch& result) {
  Resampler(shape, request, key).fill(result);
}

}  // namespace headrace::sample
