#pragma once

#include "sample/column_view.hpp"
#include "sample/plan.hpp"

namespace headrace::sample {

/// Hands out a plan's kept candidates in the order of their indices, however many threads look.
class Collector {
 public:
  Collector(const Plan& plan, int dims, Sequence sequence, Key key, cpu::Precision precision);

  /// Fills rows 0 to `count` of `outputs`, which match Block::columns, with the next ones.
  void collect(std::size_t count, const ColumnViews& outputs);

 private:
  void collect_directly(std::size_t count, const ColumnViews& outputs);

  const Plan& plan_;
  int dims_;
  cpu::UniformStream stream_;
  cpu::Precision precision_;
  /// The candidate to go on from, and how many that are kept from there on are already handed out.
  std::uint64_t next_ = 0;
  std::size_t handed_out_ = 0;
};

}  // namespace headrace::sample
