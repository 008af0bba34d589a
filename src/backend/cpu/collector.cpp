#include <algorithm>
#include <utility>
#include <vector>

#include "backend/cpu/candidates.hpp"
#include "backend/cpu/leaf.hpp"
#include "backend/cpu/run.hpp"
#include "backend/rejection.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "headrace/runtime.hpp"
#include "simd/uniform_stream.hpp"

namespace headrace::cpu {
namespace {

using kernel::Output;
using kernel::Quantity;
using simd::block_size;

bool wants_labels(const kernel::Job& job) {
  return !job.evaluates && job.query.detail == kernel::Detail::closest;
}

Block draw_block(const kernel::Job& job, simd::Columns& uniform, std::size_t count,
                 Scratch& scratch) {
  return draw_candidates(job.program, job.plan, uniform, count, job.query.precision,
                         wants_labels(job), scratch);
}

const double* column_for(const Output& output, const Block& block) {
  if (output.quantity == Quantity::parameter) return block.parameters[output.index];
  return kernel::Record<double*>{block.points, block.hit, block.weight}.of(output.quantity,
                                                                           output.index);
}

/// The commonest boundary job needs no doubles and no tests, and goes straight to its columns.
void sample_mesh_in_single(const kernel::Job& job, std::span<const Output> outputs,
                           std::uint64_t first, std::size_t count) {
  const kernel::Patch& patch = job.plan.boundary.patches[0];
  const kernel::Formulas& operands = job.program.leaves[0].placement;
  math::Similarity<double> placement = simd::fixed_placement(operands);
  placement.offset = placement.apply(patch.triangles->origin);
  const auto rounded = placement.as<float>();
  const bool moves = operands.size > 0 || max_norm(patch.triangles->origin) > 0;

  parallel_ranges("sampling", count, block_size, [&](std::size_t begin, std::size_t end) {
    Scratch scratch;
    const std::size_t size = end - begin;
    const auto place_in = [&](const Output& output) {
      return static_cast<float*>(output.column.data) + begin;
    };
    float* const unwanted = scratch.column<float>(size);
    math::Vec3<float*> points{};
    math::Vec3<float*> normals{unwanted, unwanted, unwanted};
    for (const Output& output : outputs) {
      if (output.quantity == Quantity::point) points[output.index] = place_in(output);
      if (output.quantity == Quantity::normal) normals[output.index] = place_in(output);
    }
    simd::Columns uniform = simd::uniform_rows(job.stream, first + begin, size);
    simd::kernels().sample_surface_single(*patch.triangles, moves ? &rounded : nullptr, size,
                                          uniform.triple(0), points, normals);
    double* const parts = scratch.column(size);
    double* const faces = scratch.column(size);
    if (wants_labels(job)) label_patch(job.program, patch, size, uniform[0], parts, faces);
    for (const Output& output : outputs) {
      if (output.quantity == Quantity::closest)
        std::copy_n(points[output.index], size, place_in(output));
      if (output.quantity == Quantity::part) output.column.write_from(begin, size, parts);
      if (output.quantity == Quantity::face) output.column.write_from(begin, size, faces);
    }
  });
}

}  // namespace

void Collector::collect(const kernel::Job& job, std::size_t count) {
  std::vector<Output> outputs;
  outputs.reserve(job.outputs.size);
  std::ranges::copy_if(job.outputs, std::back_inserter(outputs), [&](const Output& output) {
    return output.is_of_hit() ? !job.evaluates
                              : output.quantity != Quantity::weight || job.plan.is_graded();
  });
  if (!job.plan.accepts_all || handed_out_ > 0) return collect_in_rounds(job, outputs, count);

  // With every candidate accepted, each block knows where its rows go.
  if (job.program.is_fixed_mesh() && job.query.precision == kernel::Precision::single) {
    sample_mesh_in_single(job, outputs, next_, count);
  } else {
    parallel_ranges("sampling", count, block_size, [&](std::size_t begin, std::size_t end) {
      Scratch scratch;
      simd::Columns uniform = simd::uniform_rows(job.stream, next_ + begin, end - begin);
      const Block block = draw_block(job, uniform, end - begin, scratch);
      for (const Output& output : outputs) {
        output.column.write_from(begin, block.count, column_for(output, block));
      }
    });
  }
  next_ += count / simd::column_padding * simd::column_padding;
  handed_out_ = count % simd::column_padding;
}

void Collector::collect_in_rounds(const kernel::Job& job, std::span<const Output> outputs,
                                  std::size_t count) {
  struct Found {
    std::size_t count = 0;
    simd::Columns columns;
    /// `taken` of the rows, from row `skipped` on, go to the outputs from row `place` on.
    std::size_t skipped = 0, taken = 0, place = 0;
  };
  // A round's rows wait in the processor's cache until it is known where they go.
  const int threads = get_num_threads();
  const double most_in_round = block_size * (threads == 1 ? 16.0 : 128.0 * threads);
  const double rate = job.plan.acceptance_rate;
  const std::uint64_t start = next_;

  for (std::size_t done = 0; done < count;) {
    const ProgressScope progress("sampling", static_cast<double>(done) / count);
    const auto needed = static_cast<double>(count - done + handed_out_);
    const std::size_t tried =
        simd::padded(std::min(candidates_for(needed, rate, 2), most_in_round));
    std::vector<Found> found((tried + block_size - 1) / block_size);
    parallel_ranges("sampling", tried, block_size, [&](std::size_t begin, std::size_t end) {
      Scratch scratch;
      simd::Columns uniform = simd::uniform_rows(job.stream, next_ + begin, end - begin);
      const Block block = draw_block(job, uniform, end - begin, scratch);
      Found& kept = found[begin / block_size] = {block.count, {outputs.size(), block.count}};
      for (std::size_t c = 0; c < outputs.size(); ++c) {
        std::copy_n(column_for(outputs[c], block), block.count, kept.columns[c]);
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
          outputs[c].column.write_from(kept.place, kept.taken, kept.columns[c] + kept.skipped);
        }
        kept.columns = {};
      }
    });
    check_headway(next_ - start, rate, done);
  }
}

}  // namespace headrace::cpu
