#include "sample/boundary_plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "cuda/image.hpp"
#include "sample/settling.hpp"

// A candidate's uniform columns are u, v, w, the parameters' draws and, unless all faces are even,
// one by which it is thinned out.

namespace headrace::sample {
namespace {

/// The rows in order of their keys, which are below `limit`: a radix sort, a byte at a time.
const std::uint32_t* sorted_by(const std::uint32_t* keys, std::size_t count, std::size_t limit,
                               cpu::Scratch& scratch) {
  auto* order = scratch.column<std::uint32_t>(count);
  auto* spare = scratch.column<std::uint32_t>(count);
  std::iota(order, order + count, 0);
  for (int shift = 0; (limit - 1) >> shift != 0; shift += 8, std::swap(order, spare)) {
    const auto digit = [&](std::uint32_t row) { return keys[row] >> shift & 255; };
    std::array<std::uint32_t, 257> starts{};
    for (const std::uint32_t row : std::span(order, count)) ++starts[digit(row) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const std::uint32_t row : std::span(order, count)) spare[starts[digit(row)]++] = row;
  }
  return order;
}

}  // namespace

BoundaryPlan::BoundaryPlan(const shape::Body& body, const Request& request)
    : body_(body),
      criteria_(request.criteria.formula, body, Criteria::Place::boundary),
      faces_(faces_of(body, request.parts)),
      exposure_(body),
      all_even_(std::ranges::all_of(faces_, &Face::is_even)),
      pieces_(settled_pieces(body, faces_, exposure_)) {
  weigh_pieces();

  const bool takes_whole_faces = exposure_.is_trivial() && !criteria_.is_set();
  if (takes_whole_faces && !body.leaves()[0].varies()) {
    for (const Face& face : faces_) measure_ += face.area();
    share_ = faces_.empty() ? 0 : measure_ / total_weight_;
    keeps_all_ = all_even_;
  } else {
    const double whole = total_weight_;
    if (!takes_whole_faces) focus();
    if (criteria_.has_equality() && !pieces_.empty() &&
        rough_share() * total_weight_ < suspect_share * whole) {
      criteria_.refuse_slivers();
    }
    share_ = pieces_.empty() ? 0 : precise_share(faces_.size() > 256);
    measure_ = share_ * total_weight_;
  }
  if (share_ < least_share) {
    fail<SamplingError>(
        "the shape has no boundary{}{}{}, or too little to find; faces that are buried or cut "
        "away do not count",
        request.parts.empty() ? "" : " in ", fmt::join(request.parts, ", "),
        criteria_.description());
  }
}

void BoundaryPlan::weigh_pieces() {
  starts_.assign(1, 0);
  for (const Piece& piece : pieces_) starts_.push_back(starts_.back() + piece.weight());
  total_weight_ = starts_.back();
  for (double& start : starts_) start /= total_weight_;

  guides_.resize(pieces_.empty() ? 0
                                 : std::max<std::size_t>(4 * std::bit_floor(pieces_.size()), 256));
  for (std::uint32_t i = 0, piece = 0; i < guides_.size(); ++i) {
    while (starts_[piece + 1] <= static_cast<double>(i) / guides_.size()) ++piece;
    guides_[i] = piece;
  }
}

/// Where most candidates would be wasted, as on a small face of a large shape, narrows them down.
void BoundaryPlan::focus() {
  constexpr int most_rounds = 120;
  const std::size_t first_count = pieces_.size();
  for (int round = 0; round < most_rounds && !pieces_.empty(); ++round) {
    const double share = rough_share();
    const std::size_t most_pieces = first_count + (share < 0.02 ? 32768 : 512);
    if (share > 0.3 || pieces_.size() > most_pieces) return;
    const auto is_buried = [&](const Piece& piece) {
      return piece.verdict == Verdict::test_each && exposure_.buries(*piece.face);
    };
    const bool changed =
        (round == 0 && std::erase_if(pieces_, is_buried) > 0) || refine(pieces_, criteria_);
    weigh_pieces();
    if (!changed) return;
  }
}

std::size_t BoundaryPlan::draws() const { return 3 + body_.space().draws() + (all_even_ ? 0 : 1); }

const mesh::SurfaceTable* BoundaryPlan::plain_triangles() const {
  const bool is_plain = keeps_all_ && !body_.leaves()[0].spec().placement;
  return is_plain && body_.space().names().empty() ? faces_[0].triangles.get() : nullptr;
}

/// Returns each candidate's face, gives it its piece's verdict, and moves its u and v into the
/// piece.
std::uint32_t* BoundaryPlan::choose_pieces(Columns3 uniform, std::size_t count, Verdict* verdicts,
                                           cpu::Scratch& scratch) const {
  auto* const chosen = scratch.column<std::uint32_t>(count);
  const kernel::PieceChooser chooser = this->chooser(InPlace());
  for (std::size_t i = 0; i < count; ++i) chosen[i] = chooser.choose(uniform.x[i]);
  for (std::size_t i = 0; i < count; ++i) {
    const Piece piece = pieces_[chosen[i]];
    const auto [u, v] = chooser.place(chosen[i], piece, cpu::row_of(uniform, i));
    uniform.x[i] = u;
    uniform.y[i] = v;
    verdicts[i] = piece.verdict;
    chosen[i] = static_cast<std::uint32_t>(piece.face - faces_.data());
  }
  return chosen;
}

/// Fills the block's points, normals and leaves, and each row's density as a share of the peak.
void BoundaryPlan::map_faces(const Block& block, const std::uint32_t* face_of, Columns3 uniform,
                             double* fullness, cpu::Scratch& scratch) const {
  const std::size_t count = block.count;
  const std::uint32_t* const order = sorted_by(face_of, count, faces_.size(), scratch);
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    const Face& face = faces_[face_of[order[first]]];
    while (end < count && face_of[order[end]] == face_of[order[first]]) ++end;
    const Subset subset{end - first, order + first};
    cpu::Scratch own;
    const Columns3 points = own.triple(subset.count);
    const Columns3 normals = own.triple(subset.count);
    double* const density = own.column(subset.count);
    face.map(block.rows(), subset, subset.gather(uniform, own), points, normals, density);
    subset.each([&, block, leaf = face.leaf, scale = 1 / face.peak_density](auto i, auto row) {
      cpu::set_row(block.points, row, cpu::row_of(points, i));
      cpu::set_row(block.normals, row, cpu::row_of(normals, i));
      block.leaves[row] = leaf;
      fullness[row] = density[i] * scale;
    });
  }
}

/// Keeps the rows that their verdicts, or else their own tests, let through.
void BoundaryPlan::test_exposure(Block& block, Verdict* verdicts, cpu::Scratch& scratch) const {
  const auto rows_with = [&](Verdict verdict) {
    return Subset::all(block.count).where(scratch, [&](auto, auto row) {
      return verdicts[row] == verdict;
    });
  };
  rows_with(Verdict::keep_turned).each([normals = block.normals](auto, auto row) {
    cpu::set_row(normals, row, kernel::Vec3d{} - cpu::row_of(normals, row));
  });
  const Subset unsure = rows_with(Verdict::test_each);
  if (unsure.count == block.count) return exposure_.apply(block, scratch);
  const Block kept = exposure_.survivors(block, unsure, scratch);
  unsure.each([&](auto, auto row) { verdicts[row] = Verdict::drop; });
  for (std::size_t i = 0; i < kept.count; ++i) {
    verdicts[kept.origins[i]] = Verdict::keep;
    cpu::set_row(block.normals, kept.origins[i], cpu::row_of(kept.normals, i));
  }
  block.keep_if(scratch, [&](std::size_t row) { return verdicts[row] != Verdict::drop; });
}

Block BoundaryPlan::draw(cpu::Columns& uniform, std::size_t count, cpu::Precision,
                         cpu::Scratch& scratch) const {
  Block block{.count = count,
              .points = scratch.triple(count),
              .parameters = body_.space().draw(count, uniform, 3, scratch),
              .parameter_count = body_.space().names().size(),
              .normals = scratch.triple(count),
              .leaves = scratch.column<std::uint32_t>(count)};
  double* const fullness = scratch.column(count);
  auto* verdicts = scratch.column<Verdict>(count);
  const Columns3 places = uniform.triple(0);
  if (is_one_whole_face()) {
    const Face& face = *pieces_[0].face;
    face.map(block.rows(), Subset::all(count), places, block.points, block.normals, fullness);
    std::fill_n(block.leaves, count, face.leaf);
    std::fill_n(verdicts, count, pieces_[0].verdict);
    for (std::size_t i = 0; i < count && !all_even_; ++i) fullness[i] /= face.peak_density;
  } else {
    map_faces(block, choose_pieces(places, count, verdicts, scratch), places, fullness, scratch);
  }

  if (!all_even_) {
    const double* const bar = uniform[draws() - 1];
    const Subset full =
        Subset::all(count).where(scratch, [&](auto, auto row) { return bar[row] < fullness[row]; });
    block.keep(full, scratch);
    verdicts = full.gather(verdicts, scratch);
  }
  if (!exposure_.is_trivial()) test_exposure(block, verdicts, scratch);
  criteria_.apply(block, {}, scratch);
  return block;
}

cuda::PlanView BoundaryPlan::view(cuda::Image& image) const {
  std::vector<cuda::PieceView> pieces;
  pieces.reserve(pieces_.size());
  for (const auto& [face, u, v, du, dv, verdict] : pieces_) {
    pieces.push_back({u, v, du, dv, static_cast<std::uint32_t>(face - faces_.data()), verdict});
  }
  return {.criteria = criteria_.view(image),
          .last_column = static_cast<std::uint32_t>(draws() - 1),
          .boundary = {.faces = view_of(faces_, image),
                       .pieces = image(pieces),
                       .chooser = chooser(image),
                       .is_one_whole_face = is_one_whole_face(),
                       .all_even = all_even_,
                       .exposure = exposure_.view(image)}};
}

}  // namespace headrace::sample
