#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "math/span.hpp"
#include "shape/parameter_space.hpp"
#include "simd/rows.hpp"

// Formulas in the parameters of one space. Most are constant there, and are worked out once.

namespace headrace::shape {

/// Owns the many small arrays that a flat program or plan points to.
class Storage {
 public:
  /// A copy of the elements, which lasts as long as the storage.
  template <class T>
  math::Span<T> copy(math::Span<T> elements) {
    if (elements.empty()) return {};
    T* const place = static_cast<T*>(arena_.allocate(elements.size * sizeof(T), alignof(T)));
    std::uninitialized_copy(elements.begin(), elements.end(), place);
    return {place, elements.size};
  }
  void hold(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }

 private:
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<std::shared_ptr<const void>> owners_;
};

kernel::Formulas compile(const expr::Tape& tape, Storage& storage);
kernel::Formulas compile(std::span<const Expr> formulas, const ParameterSpace& space,
                         Storage& storage);

/// Calls `visit(operands, count)` for blocks of the space's scenarios.
template <class Visit>
void for_scenarios(const kernel::Formulas& formulas, const ParameterSpace& space,
                   const Visit& visit) {
  const std::size_t total = formulas.varies() ? space.scenario_count() : 1;
  for (std::size_t first = 0; first < total; first += simd::block_size) {
    simd::Scratch scratch;
    const std::size_t count = std::min(simd::block_size, total - first);
    const simd::Rows rows = space.scenarios(first, count, scratch);
    visit(simd::evaluate(formulas, rows, simd::Subset::all(count), scratch), count);
  }
}

/// Each formula's extremes over the scenarios. Both are NaN if any value is.
std::vector<expr::Interval> ranges(const kernel::Formulas& formulas, const ParameterSpace& space);
std::vector<expr::Interval> ranges(std::span<const Expr> formulas, const ParameterSpace& space);

}  // namespace headrace::shape
