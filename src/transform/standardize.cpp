#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/gpu.hpp"
#include "base/text.hpp"
#include "base/visit_dtype.hpp"
#include "headrace/transforms.hpp"
#include "pipeline/staged.hpp"
#include "transform/components.hpp"

namespace headrace {
namespace {

/// Standardizes one column, or undoes that.
class AffineMap {
 public:
  AffineMap(std::string column, const ColumnStatistics& statistics, bool is_inverse)
      : column_(std::move(column)), width_(statistics.mean.size()), is_inverse_(is_inverse) {
    const std::vector<double> scales = divisors(column_, statistics);
    // Repeating the numbers makes one long loop, which vectorises whatever the width.
    while (means_.size() < 256) {
      means_.insert(means_.end(), statistics.mean.begin(), statistics.mean.end());
      for (const double scale : scales) factors_.push_back(is_inverse ? scale : 1 / scale);
    }
  }

  const std::string& column() const { return column_; }
  std::size_t width() const { return width_; }

  Array operator()(const Array& given) const {
    // A batch of single numbers has no axis for their one component.
    const std::int64_t found = transform::components_of(column_, given);
    if (std::cmp_not_equal(found, width_) && !(is_inverse_ && width_ == 1)) {
      fail("{} has {} components along its last axis, and its statistics have {}", excerpt(column_),
           found, width_);
    }
    const Array input = given.to_host();
    const Array output(input.dtype() == DType::float64 ? DType::float64 : DType::float32,
                       input.shape());
    visit_dtype(input.dtype(), [&]<class T>(T) {
      using Real = std::conditional_t<std::is_same_v<T, double>, double, float>;
      apply(input.values<const T>(), output.values<Real>().data());
    });
    return placed_on(given.gpu(), output);
  }

 private:
  /// In double precision, since a mean may be far larger than the deviation.
  template <class T, class Real>
  void apply(std::span<const T> values, Real* __restrict out) const {
    const double* const means = means_.data();
    const double* const factors = factors_.data();
    for (std::size_t first = 0; first < values.size(); first += means_.size()) {
      const std::size_t count = std::min(means_.size(), values.size() - first);
      for (std::size_t i = 0; i < count; ++i) {
        const auto value = static_cast<double>(values[first + i]);
        out[first + i] = static_cast<Real>(is_inverse_ ? value * factors[i] + means[i]
                                                       : (value - means[i]) * factors[i]);
      }
    }
  }

  std::string column_;
  std::size_t width_;
  bool is_inverse_;
  std::vector<double> means_, factors_;
};

class Standardized final : public pipeline::Transformed {
 public:
  Standardized(const Source& source, const Statistics& statistics) : Transformed(source, {}) {
    for (const auto& [name, own] : statistics) {
      maps_.emplace_back(name, own, false);
      print_.add(name);
      print_.add_each(own.mean);
      print_.add_each(own.std);
    }
  }

  std::uint64_t fingerprint() const override {
    return pipeline::Fingerprint(print_.bits(), model().impl().fingerprint()).bits();
  }

  pipeline::Description describe(std::int64_t index) const override {
    pipeline::Description description = Transformed::describe(index);
    for (const AffineMap& map : maps_) description.standardized[map.column()] = map.width();
    return description;
  }

 private:
  Batch transform(Batch columns, const Item& /*item*/) const override {
    for (const AffineMap& map : maps_) columns.set(map.column(), map(columns.at(map.column())));
    return columns;
  }

  std::vector<AffineMap> maps_;
  pipeline::Fingerprint print_{"standardize"};
};

}  // namespace

std::vector<double> divisors(const std::string& column, const ColumnStatistics& statistics) {
  const auto& [means, deviations, least, greatest] = statistics;
  if (means.empty() || means.size() != deviations.size()) {
    fail("the statistics of {} have {} values of mean and {} of std; give one for each component",
         excerpt(column), means.size(), deviations.size());
  }
  std::vector<double> found;
  for (std::size_t i = 0; i < means.size(); ++i) {
    const double divisor = found.emplace_back(deviations[i] == 0 ? 1 : deviations[i]);
    if (!std::isfinite(means[i]) || !std::isnormal(divisor) || divisor < 0) {
      fail("{} has the mean {} and the std {}; both must be finite, and std not negative",
           excerpt(column), means[i], deviations[i]);
    }
  }
  return found;
}

Source standardize(const Source& source, const Statistics& statistics) {
  if (statistics.empty()) fail("standardize needs the statistics of at least one column");
  return Source(std::make_shared<Standardized>(source, statistics));
}

Batch unstandardize(const Batch& columns, const Statistics& statistics) {
  Batch result = columns;
  std::vector<std::string> known;
  bool has_any = false;
  for (const auto& [name, own] : statistics) {
    known.push_back(name);
    const Array* const array = columns.find(name);
    if (array != nullptr) result.set(name, AffineMap(name, own, true)(*array));
    has_any |= array != nullptr;
  }
  if (!has_any) {
    fail("none of the columns ({}) has statistics; those are for {}",
         fmt::join(columns.names(), ", "), fmt::join(known, ", "));
  }
  return result;
}

}  // namespace headrace
