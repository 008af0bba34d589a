#include "shape/strip_tree.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "kernel/primitives.hpp"

namespace headrace::shape {
namespace {

using kernel::EdgeRun;
using kernel::Strip;
using Direction = math::Vec2<double>;

class StripFitter {
 public:
  explicit StripFitter(std::span<const double> operands)
      : count_(kernel::corner_count(kernel::Form::polygon, static_cast<int>(operands.size()))),
        strips_start_(operands.size()),
        operands_(strips_start_ + std::size_t{Strip::operand_count} * count_) {
    std::ranges::copy(operands, operands_.begin());
    for (int i = 0; i < count_; ++i)
      pad_ = std::max({pad_, std::abs(corner(i).x), std::abs(corner(i).y)});
    pad_ *= 0x1p-44;
  }

  std::vector<double> run() && {
    fit({0, count_});
    return std::move(operands_);
  }

 private:
  math::Vec2<double> corner(int i) const {
    const std::size_t x = kernel::first_corner_operand + 2 * (i % count_);
    return {operands_[x], operands_[x + 1]};
  }

  Strip strip_along(const Direction& way, EdgeRun run) const {
    const double size = std::hypot(way.x, way.y);
    Strip strip{size > 0 ? Direction{way.x / size, way.y / size} : Direction{1, 0},
                {HUGE_VAL, HUGE_VAL},
                {-HUGE_VAL, -HUGE_VAL}};
    for (int i = run.first; i <= run.end; ++i) {
      const auto [x, y] = corner(i);
      const double along = strip.axis.x * x + strip.axis.y * y;
      const double across = strip.axis.x * y - strip.axis.y * x;
      strip.low = {std::min(strip.low.x, along - pad_), std::min(strip.low.y, across - pad_)};
      strip.high = {std::max(strip.high.x, along + pad_), std::max(strip.high.y, across + pad_)};
    }
    return strip;
  }

  /// A smooth run lies along its chord, and a run of spikes along one of them.
  void fit(EdgeRun run) {
    if (run.end - run.first > EdgeRun::few) {
      fit({run.first, run.middle()});
      fit({run.middle(), run.end});
    }
    const auto along = [&](int from, int to) {
      return strip_along({corner(to).x - corner(from).x, corner(to).y - corner(from).y}, run);
    };
    const auto area = [](const Strip& s) { return (s.high.x - s.low.x) * (s.high.y - s.low.y); };
    const Strip best = std::ranges::min(along(run.first, run.end),
                                        along(run.middle(), run.middle() + 1), {}, area);
    std::ranges::copy(std::bit_cast<std::array<double, Strip::operand_count>>(best),
                      &operands_[strips_start_ + std::size_t{Strip::operand_count} * run.middle()]);
  }

  int count_;
  std::size_t strips_start_;
  std::vector<double> operands_;
  /// More than the rounding error of a strip's coordinates.
  double pad_ = 0;
};

}  // namespace

std::vector<double> with_strips(std::span<const double> operands) {
  return StripFitter(operands).run();
}

}  // namespace headrace::shape
