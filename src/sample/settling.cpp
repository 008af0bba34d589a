#include "sample/settling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parallel.hpp"

namespace headrace::sample {
namespace {

/// The face's points at the same place, `du` and `dv` of the way across, in the cells from `first`.
Block points_in_cells(const Face& face, int side, std::size_t first, std::size_t count, double du,
                      double dv, cpu::Scratch& scratch) {
  const shape::Rows rows = face.body->space().scenarios(0, count, scratch);
  const Block block{.count = count,
                    .points = rows.points,
                    .parameters = rows.parameters,
                    .parameter_count = face.body->space().names().size(),
                    .normals = scratch.triple(count),
                    .leaves = scratch.column<std::uint32_t>(count)};
  const Columns3 uniform = scratch.triple(count);
  const int bits = std::countr_zero(static_cast<unsigned>(side));
  for (std::size_t i = 0; i < count; ++i) {
    const auto cell = static_cast<int>(first + i);
    cpu::set_row(uniform, i, {((cell >> bits) + du) / side, ((cell & (side - 1)) + dv) / side, 0});
  }
  face.map(rows, Subset::all(count), uniform, block.points, block.normals, scratch.column(count));
  std::fill_n(block.leaves, count, face.leaf);
  return block;
}

void judge_cells(const Face& face, const Exposure& exposure, int side, std::size_t first,
                 std::size_t count, Verdict* verdicts) {
  const shape::Body& body = *face.body;
  cpu::Scratch scratch;
  const Block centres = points_in_cells(face, side, first, count, 0.5, 0.5, scratch);
  double* const radii = scratch.column(count);
  std::fill_n(radii, count, 0.0);
  for (int corner = 0; corner < 4; ++corner) {
    cpu::Scratch own;
    const Block corners = points_in_cells(face, side, first, count, corner & 1, corner >> 1, own);
    for (std::size_t i = 0; i < count; ++i) {
      const auto apart = cpu::row_of(corners.points, i) - cpu::row_of(centres.points, i);
      // Over an eighth of a turn or less, a cell bulges past its corners by far less than this.
      radii[i] = std::max(radii[i], 1.1 * length(apart) + 4 * body.tolerance());
    }
  }

  Subset clear = Subset::all(count);
  double* const distances = scratch.column(count);
  for (std::uint32_t id = 0; id < body.leaves().size(); ++id) {
    if (id == face.leaf) continue;
    const shape::Leaf& other = body.leaves()[id];
    const Subset near = clear.where(scratch, [&](auto, auto row) {
      return other.extent().squared_distance(cpu::row_of(centres.points, row)) <=
             radii[row] * radii[row];
    });
    if (near.count == 0) continue;
    other.field(centres.rows(), near, {}, {distances});
    near.each(
        [&](auto i, auto row) { radii[row] *= std::abs(distances[i]) > radii[row] ? 1 : -1; });
    clear = clear.where(scratch, [&](auto, auto row) { return radii[row] > 0; });
  }

  std::fill_n(verdicts, count, Verdict::test_each);
  clear.each([&](auto, auto row) { verdicts[row] = Verdict::drop; });
  const Block kept = exposure.survivors(centres, clear, scratch);
  for (std::size_t i = 0; i < kept.count; ++i) {
    const std::uint32_t row = kept.origins[i];
    const bool is_turned = dot(cpu::row_of(kept.normals, i), cpu::row_of(centres.normals, row)) < 0;
    verdicts[row] = is_turned ? Verdict::keep_turned : Verdict::keep;
  }
}

/// Adds the square of `size` cells at (u, v), in the largest squares that have one verdict.
void add_squares(const Face& face, const std::vector<Verdict>& verdicts, int side, int u, int v,
                 int size, std::vector<Piece>& pieces) {
  const Verdict first = verdicts[u * side + v];
  bool is_uniform = true;
  for (int row = u; row < u + size && is_uniform; ++row) {
    is_uniform =
        std::count(&verdicts[row * side + v], &verdicts[row * side + v] + size, first) == size;
  }
  if (is_uniform) {
    const double cell = 1.0 / side;
    if (first != Verdict::drop) {
      pieces.push_back({&face, u * cell, v * cell, size * cell, size * cell, first});
    }
    return;
  }
  const int half = size / 2;
  for (int quarter = 0; quarter < 4; ++quarter) {
    add_squares(face, verdicts, side, u + quarter / 2 * half, v + quarter % 2 * half, half, pieces);
  }
}

}  // namespace

std::vector<Piece> settled_pieces(const shape::Body& body, const std::vector<Face>& faces,
                                  const Exposure& exposure) {
  constexpr double cells_in_all = 1 << 16;
  constexpr std::size_t most_leaves = 64;
  const bool can_settle = !exposure.is_trivial() && body.dims() == 3 && !body.is_sheets() &&
                          body.has_steady_field() && body.leaves().size() <= most_leaves;
  double total = 0;
  for (const Face& face : faces) total += face.peak_density;
  std::vector<Piece> pieces;
  for (const Face& face : faces) {
    const double cells = cells_in_all * face.peak_density / total;
    const auto side = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::sqrt(2 * cells))));
    if (!can_settle || face.triangles || side < 8) {
      pieces.push_back({&face});
      continue;
    }
    std::vector<Verdict> verdicts(side * side);
    parallel_ranges("planning", verdicts.size(), cpu::block_size, [&](auto begin, auto end) {
      judge_cells(face, exposure, side, begin, end - begin, &verdicts[begin]);
    });
    add_squares(face, verdicts, side, 0, 0, side, pieces);
  }
  return pieces;
}

}  // namespace headrace::sample
