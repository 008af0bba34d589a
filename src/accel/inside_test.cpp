#include "accel/inside_test.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "simd/rows.hpp"
#include "simd/uniform_stream.hpp"

namespace headrace::accel {
namespace {

using simd::block_size;

std::optional<WideBvh> bvh_of_caps(const mesh::Enclosure& enclosure, std::span<const Face> caps,
                                   std::size_t width, const Kernels& kernels) {
  if (caps.empty()) return std::nullopt;
  return WideBvh({enclosure.solid().vertices, caps, enclosure.box().bounds()}, width, kernels);
}

}  // namespace

InsideTest::InsideTest(const Kernels& kernels, const mesh::Enclosure& enclosure,
                       const kernel::WideBvhView& bvh)
    : enclosure_(enclosure),
      flat_caps_(bvh_of_caps(enclosure, enclosure.flat_caps(), kernels.width, kernels)),
      caps_(enclosure.open_edges().empty() ? std::nullopt
                                           : std::optional(HoleCaps(enclosure, kernels))),
      whole_(closed_surface(kernels, bvh)) {}

ClosedSurface InsideTest::closed_surface(const Kernels& kernels,
                                         const kernel::WideBvhView& bvh) const {
  ClosedSurface surface{kernels, {&bvh}, enclosure_.box()};
  if (flat_caps_) surface.bvhs.push_back(&flat_caps_->view());
  if (caps_) surface.bvhs.push_back(&caps_->bvh());
  return surface;
}

void InsideTest::classify(std::size_t count, Columns3 points, double* signs) const {
  std::array<int, block_size> numbers;
  for (std::size_t first = 0; first < count; first += block_size) {
    classify_block(std::min(block_size, count - first), simd::from_row(points, first),
                   signs + first, numbers.data());
  }
}

void InsideTest::classify_block(std::size_t count, Columns3 points, double* signs,
                                int* numbers) const {
  whole_.find(count, points, numbers);
  for (std::size_t i = 0; i < count; ++i) signs[i] = 2 * int{numbers[i] > 0} - 1;
  if (caps_) classify_near_holes(count, points, numbers, signs);
}

void InsideTest::classify_near_holes(std::size_t count, Columns3 points, const int* numbers,
                                     double* signs) const {
  simd::Scratch scratch;
  simd::Subset near = simd::Subset::all(count);
  const HoleCells* const fine = fine_holes_.get();
  if (const HoleCells* const holes = fine != nullptr ? fine : coarse_holes_.if_built()) {
    const kernel::CellSetView marked = holes->view();
    auto* const cells = scratch.column<std::uint32_t>(count);
    whole_.surface().kernels.find_cells(marked.grid, count, points, cells);
    near = near.where(scratch, [&](auto, auto row) { return marked.contains(cells[row]); });
  }
  near = near.where(scratch, [&](auto, auto row) {
    return enclosure_.box().squared_distance(simd::row_of(points, row)) == 0;
  });

  double* const estimates = scratch.column(near.count);
  caps_->estimate_winding(near.count, near.gather(points, scratch), estimates);
  near.each([&, caps = caps_->view()](auto i, auto row) {
    const double excess = numbers[row] - 0.5 - estimates[i];
    const bool is_inside = std::abs(excess) > kernel::CapsView::margin
                               ? excess > 0
                               : caps.leave_inside(numbers[row], simd::row_of(points, row));
    signs[row] = is_inside ? 1 : -1;
  });

  if (fine != nullptr) return;
  const std::size_t effort = effort_for_fine_cells();
  fine_holes_.pay_toward(near.count, effort / 2, std::size_t{1} << 19, [&](const BudgetLease&) {
    return HoleCells(*caps_, whole_.fine_cells(), effort);
  });
}

std::size_t InsideTest::effort_for_fine_cells() const {
  return std::clamp<std::size_t>(4096 * caps_->faces().size(), 1 << 16, 1 << 22);
}

Region InsideTest::region() const {
  const WindingGrid& whole = whole_.coarse_grid();
  const CellGrid& grid = whole.grid();
  kernel::CellSetView near_holes{};
  if (caps_) {
    const std::size_t effort = 8192 + whole_.surface().triangle_count() / 2;
    near_holes = coarse_holes_.get([&] { return HoleCells(*caps_, grid, effort); }).view();
  }
  static_assert(CellGrid::most_cells_per_axis <= 1 << Region::bits_per_axis);
  Region region{grid.origin, grid.cell_size, {}};
  // The outermost cells lie outside the box.
  for (int x = 1; x + 1 < grid.dims[0]; ++x) {
    for (int y = 1; y + 1 < grid.dims[1]; ++y) {
      for (int z = 1; z + 1 < grid.dims[2]; ++z) {
        const std::size_t cell = grid.index(x, y, z);
        if (!whole.is_empty(cell) || (caps_ && near_holes.contains(cell))) {
          region.cells.push_back(Region::cell_at(x, y, z));
        }
      }
    }
  }
  // Picking among fewer cells misses the cache less, which is worth some more rejections.
  for (const double most = 1.1 * region.volume(); region.cells.size() > 1 << 15;) {
    Region coarser = region.doubled(grid.dims);
    if (coarser.volume() > most) break;
    region = std::move(coarser);
  }
  return region;
}

/// The two volumes differ only where the winding number is not 1 inside and 0 outside. If that is
/// so in 0.5% of the inside, the chance that these points miss it is below 1e-6.
std::optional<double> InsideTest::quick_volume(const Region& region) const {
  constexpr double enough_inside = 3000;
  constexpr double enough_error = 1e-3;
  constexpr std::size_t most_points = 1 << 16;
  const simd::UniformStream stream(Sequence::sobol, Key(0).child(Purpose::measure), 4);
  const kernel::RegionView cells = region.view();
  double inside = 0;
  double excess = 0;
  double squares = 0;
  std::size_t first = 0;
  for (; inside < enough_inside || std::sqrt(squares) > enough_error * inside;
       first += block_size) {
    // The error falls with the root of the count.
    const double needed = first * squares / std::pow(enough_error * std::max(inside, 1.0), 2);
    if (first == most_points || needed > 2 * most_points || region.cells.empty())
      return std::nullopt;
    simd::Columns columns = stream.rows(first, block_size);
    for (std::size_t i = 0; i < block_size; ++i) {
      const std::int32_t cell = cells.choose(columns[3][i]);
      for (int axis = 0; axis < 3; ++axis) {
        columns[axis][i] = cells.place(cell, axis, columns[axis][i]);
      }
    }
    std::array<int, block_size> numbers;
    classify_block(block_size, columns.triple(0), columns[3], numbers.data());
    for (std::size_t i = 0; i < block_size; ++i) {
      const int own = int{columns[3][i] > 0};
      inside += own;
      excess += numbers[i] - own;
      squares += (numbers[i] - own) * (numbers[i] - own);
    }
    if (squares > 0 && enclosure_.is_closed()) return std::nullopt;
  }
  const auto volume_under = [&](std::span<const Face> faces) {
    return mesh::volume_of({enclosure_.solid().vertices, faces}, enclosure_.box().centre());
  };
  return volume_under(enclosure_.solid().faces) + volume_under(enclosure_.flat_caps()) +
         (caps_ ? volume_under(caps_->faces()) : 0) - excess / first * region.volume();
}

InsideTest::Flat InsideTest::flat(const kernel::WideBvhView& faces, std::size_t width) const {
  Flat result{.grid = std::make_unique<WindingGrid>(whole_.surface(), whole_.fine_cells())};
  result.view.winding = result.grid->view();
  result.view.faces = faces;
  std::vector<Face> all_caps(enclosure_.flat_caps().begin(), enclosure_.flat_caps().end());
  if (caps_) {
    all_caps.insert(all_caps.end(), caps_->faces().begin(), caps_->faces().end());
    result.view.hole_caps = caps_->view();
    result.view.near_holes =
        result.near_holes.emplace(*caps_, whole_.fine_cells(), effort_for_fine_cells()).view();
  }
  result.caps = bvh_of_caps(enclosure_, all_caps, width, whole_.surface().kernels);
  if (result.caps) result.view.caps = result.caps->view();
  return result;
}

std::size_t InsideTest::bytes() const {
  return (flat_caps_ ? flat_caps_->bytes() : 0) + (caps_ ? caps_->bytes() : 0) + whole_.bytes() +
         bytes_if_built(coarse_holes_) + fine_holes_.bytes();
}

}  // namespace headrace::accel
