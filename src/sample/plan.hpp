#pragma once

#include "base/lazy.hpp"
#include "base/mirror.hpp"
#include "cpu/uniform_stream.hpp"
#include "cuda/views.hpp"
#include "sample/block.hpp"

namespace headrace::sample {

/// A way to turn uniform numbers into candidates, and to keep those that are in the set asked for.
/// It depends on the request alone, never on the seed or on earlier calls.
class Plan {
 public:
  /// Below this share of kept candidates, sampling would seem to hang, and is refused.
  static constexpr double least_share = 1e-6;

  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan() = default;

  /// How many uniform columns a candidate needs.
  virtual std::size_t draws() const = 0;
  /// Those of a block of candidates that are kept, in order. It may overwrite `uniform`.
  virtual Block draw(cpu::Columns& uniform, std::size_t count, cpu::Precision precision,
                     cpu::Scratch& scratch) const = 0;
  /// The same plan for a GPU's threads.
  virtual cuda::PlanView view(cuda::Image& image) const = 0;

  /// The size of the set, averaged over the parameters.
  double measure() const { return measure_; }
  /// The share of candidates that are kept.
  double share() const { return share_; }
  /// Whether it is certain that all are.
  bool keeps_all() const { return keeps_all_; }

  GpuCopies gpu_copies;
  /// Has a value once float32 is known to resolve the set.
  Lazy<bool> fits_float32;

 protected:
  /// An equality that selects less than this share of the whole may have found only a sliver.
  static constexpr double suspect_share = 1e-3;

  /// From one block of candidates.
  double rough_share() const;
  /// With a standard error of about 0.1% of it, unless it is tiny. With `in_slices`, each block
  /// takes a slice of the first uniform column, which is faster if that chooses among many places.
  double precise_share(bool in_slices = false) const;

  double measure_ = 0;
  double share_ = 0;
  bool keeps_all_ = false;

 private:
  std::size_t count_kept(cpu::Columns uniform) const;
};

}  // namespace headrace::sample
