#include "sample/collector.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "base/rejection.hpp"
#include "headrace/runtime.hpp"

namespace headrace::sample {

using cpu::block_size;

Collector::Collector(const Plan& plan, int dims, Sequence sequence, Key key,
                     cpu::Precision precision)
    : plan_(plan), dims_(dims), stream_(sequence, key, plan.draws()), precision_(precision) {}

/// With every candidate kept, each block knows where its rows go.
void Collector::collect_directly(std::size_t count, const ColumnViews& outputs) {
  parallel_ranges("sampling", count, block_size, [&](std::size_t begin, std::size_t end) {
    cpu::Scratch scratch;
    cpu::Columns uniform = stream_.rows(next_ + begin, end - begin);
    const auto columns = plan_.draw(uniform, end - begin, precision_, scratch).columns(dims_);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      outputs[c].write_from(begin, end - begin, columns[c]);
    }
  });
  next_ += count / cpu::column_padding * cpu::column_padding;
  handed_out_ = count % cpu::column_padding;
}

void Collector::collect(std::size_t count, const ColumnViews& outputs) {
  if (plan_.keeps_all() && handed_out_ == 0) return collect_directly(count, outputs);

  struct Found {
    std::size_t count = 0;
    cpu::Columns columns;
    /// Its rows from `skipped` on go to the outputs' from `place` on.
    std::size_t skipped = 0, taken = 0, place = 0;
  };
  // A round's finds wait in the cache until it is known where they go.
  const int threads = get_num_threads();
  const double most_in_round = block_size * (threads == 1 ? 16.0 : 128.0 * threads);
  const std::uint64_t start = next_;
  for (std::size_t done = 0; done < count;) {
    const StageShare progress("sampling", static_cast<double>(done) / count);
    const auto needed = static_cast<double>(count - done + handed_out_);
    const std::size_t tried =
        cpu::padded(std::min(candidates_for(needed, plan_.share(), 2), most_in_round));

    std::vector<Found> found((tried + block_size - 1) / block_size);
    parallel_ranges("sampling", tried, block_size, [&](std::size_t begin, std::size_t end) {
      cpu::Scratch scratch;
      cpu::Columns uniform = stream_.rows(next_ + begin, end - begin);
      const Block block = plan_.draw(uniform, end - begin, precision_, scratch);
      const auto columns = block.columns(dims_);
      Found& kept = found[begin / block_size] = {block.count, {columns.size(), block.count}};
      for (std::size_t c = 0; c < columns.size(); ++c) {
        std::copy_n(columns[c], block.count, kept.columns[c]);
      }
    });

    const std::uint64_t round_end = next_ + tried;
    for (Found& kept : found) {
      kept.skipped = std::min(handed_out_, kept.count);
      kept.taken = std::min(kept.count - kept.skipped, count - done);
      kept.place = std::exchange(done, done + kept.taken);
      if (kept.skipped + kept.taken < kept.count) {
        handed_out_ += kept.taken;
        break;
      }
      handed_out_ -= kept.skipped;
      next_ = std::min(next_ + block_size, round_end);
    }
    parallel_ranges("sampling", found.size(), 32, [&](std::size_t begin, std::size_t end) {
      for (Found& kept : std::span(found).subspan(begin, end - begin)) {
        for (std::size_t c = 0; c < outputs.size(); ++c) {
          outputs[c].write_from(kept.place, kept.taken, kept.columns[c] + kept.skipped);
        }
        kept.columns = {};
      }
    });
    check_headway(next_ - start, plan_.share(), done);
  }
}

}  // namespace headrace::sample
