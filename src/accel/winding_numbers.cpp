#include "accel/winding_numbers.hpp"

#include <algorithm>
#include <array>

#include "simd/rows.hpp"

namespace headrace::accel {
namespace {

constexpr double most_cells = 0x1p22;

/// In rays, as all prices here are.
std::size_t price_of_grid(std::size_t triangles, double cells) {
  return triangles + static_cast<std::size_t>(cells / 64);
}

double fine_cell_count(std::size_t triangles) {
  return std::clamp(96.0 * static_cast<double>(triangles), 0x1p16, most_cells);
}

}  // namespace

void WindingNumbers::find(std::size_t count, Columns3 points, int* numbers) const {
  const std::size_t triangles = surface_.triangle_count();
  if (const WindingGrid* const grid = fine_.get()) {
    const CellSlabs* const slabs = slabs_.get();
    const std::size_t rays = grid->find_numbers(count, points, slabs, numbers);
    if (slabs != nullptr) return;
    return slabs_.pay_toward(rays, 4 * grid->crossed_count() + triangles / 4,
                             CellSlabs::bytes_for(*grid),
                             [&](const BudgetLease&) { return CellSlabs(*grid); });
  }
  const WindingGrid* const coarse = coarse_.if_built();
  const std::size_t rays = coarse != nullptr ? coarse->find_numbers(count, points, nullptr, numbers)
                                             : count_by_rays(count, points, numbers);
  const double cells = fine_cell_count(triangles);
  fine_.pay_toward(rays, price_of_grid(triangles, cells), static_cast<std::size_t>(cells),
                   [&](const BudgetLease&) { return WindingGrid(surface_, fine_cells()); });
}

std::size_t WindingNumbers::count_by_rays(std::size_t count, Columns3 points, int* numbers) const {
  simd::Scratch scratch;
  const simd::Subset within = simd::Subset::all(count).where(scratch, [&](auto, auto row) {
    numbers[row] = 0;
    return surface_.box.squared_distance(simd::row_of(points, row)) == 0;
  });
  std::array<kernel::AxisSegment, simd::block_size> rays;
  std::array<int, simd::block_size> totals{};
  within.each([&](auto i, auto row) {
    rays[i] = kernel::ray_out(surface_.box, simd::row_of(points, row));
  });
  surface_.count_crossings(within.count, rays.data(), totals.data());
  within.each([&](auto i, auto row) { numbers[row] = totals[i]; });
  return within.count;
}

const WindingGrid& WindingNumbers::coarse_grid() const {
  return coarse_.get([&] {
    // The crossed cells then add about a fifth to the inside's volume.
    const double side = 0.25 * surface_.thickness();
    const math::Vec3d cells = surface_.box.sides() * (1 / side) + math::Vec3d{4, 4, 4};
    const double affordable = fine_cell_count(surface_.triangle_count() / 8);
    const double wanted = cells.x * cells.y * cells.z;
    return WindingGrid(surface_, {surface_.box.bounds(),
                                  wanted < affordable ? std::max(wanted, 4096.0) : affordable});
  });
}

CellGrid WindingNumbers::fine_cells() const {
  return {surface_.box.bounds(), fine_cell_count(surface_.triangle_count())};
}

std::size_t WindingNumbers::bytes() const {
  return bytes_if_built(coarse_) + fine_.bytes() + slabs_.bytes();
}

}  // namespace headrace::accel
