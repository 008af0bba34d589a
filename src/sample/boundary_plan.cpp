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

/// 0, 1, 2 and so on.
std::uint32_t* counting(std::size_t count, cpu::Scratch& scratch) {
  auto* const numbers = scratch.column<std::uint32_t>(count);
  std::iota(numbers, numbers + count, 0);
  return numbers;
}

/// The rows in order of their keys, which are below `limit`: a radix sort, a byte at a time.
const std::uint32_t* sorted_by(const std::uint32_t* keys, std::size_t count, std::size_t limit,
                               cpu::Scratch& scratch) {
  auto* order = counting(count, scratch);
  auto* spare = scratch.column<std::uint32_t>(count);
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

/// Candidates on their faces. Every column has a vector to spare.
struct BoundaryPlan::Drawn {
  Drawn(const shape::Rows& rows, std::size_t parameter_count, cpu::Scratch& scratch)
      : block{.count = rows.count,
              .points = scratch.triple(rows.count + cpu::column_padding),
              .parameters = rows.parameters,
              .parameter_count = parameter_count,
              .normals = scratch.triple(rows.count + cpu::column_padding),
              .leaves = scratch.column<std::uint32_t>(rows.count)},
        candidates(Subset::all(rows.count)),
        verdicts(scratch.column<Verdict>(rows.count)),
        fullness(scratch.column(rows.count + cpu::column_padding)) {}

  Block block;
  /// The candidate that each row is.
  Subset candidates;
  Verdict* verdicts;
  /// The density as a share of the face's peak, unless all faces are even.
  double* fullness;
};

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
  face_of_piece_.resize(pieces_.size());
  std::ranges::transform(pieces_, face_of_piece_.begin(),
                         [&](const Piece& piece) { return piece.face - faces_.data(); });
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

BoundaryPlan::Drawn BoundaryPlan::draw_on_one_face(const shape::Rows& rows, Columns3 uniform,
                                                   cpu::Scratch& scratch) const {
  const Drawn drawn(rows, body_.space().names().size(), scratch);
  const Face& face = *pieces_[0].face;
  const Block& block = drawn.block;
  face.map(rows, Subset::all(rows.count), uniform, block.points, block.normals, drawn.fullness);
  std::fill_n(block.leaves, rows.count, face.leaf);
  std::fill_n(drawn.verdicts, rows.count, pieces_[0].verdict);
  for (std::size_t i = 0; i < rows.count && !all_even_; ++i) drawn.fullness[i] /= face.peak_density;
  return drawn;
}

/// The rows come sorted by face, so that each face maps one run of them where it lies.
BoundaryPlan::Drawn BoundaryPlan::draw_on_pieces(const shape::Rows& rows, Columns3 uniform,
                                                 cpu::Scratch& scratch) const {
  const std::size_t count = rows.count;
  const kernel::PieceChooser chooser = this->chooser(InPlace());
  auto* const chosen = scratch.column<std::uint32_t>(count);
  auto* const face_of = scratch.column<std::uint32_t>(count);
  for (std::size_t i = 0; i < count; ++i) chosen[i] = chooser.choose(uniform.x[i]);
  for (std::size_t i = 0; i < count; ++i) face_of[i] = face_of_piece_[chosen[i]];
  const std::uint32_t* const order = sorted_by(face_of, count, faces_.size(), scratch);

  Drawn drawn(rows, body_.space().names().size(), scratch);
  drawn.candidates = {count, order};
  Block& block = drawn.block;
  block.parameters = gather_each(drawn.candidates, rows.parameters, block.parameter_count, scratch);
  const Columns3 places = scratch.triple(count + cpu::column_padding);
  drawn.candidates.each([&, verdicts = drawn.verdicts](auto i, auto row) {
    const Piece& piece = pieces_[chosen[row]];
    const auto [u, v] = chooser.place(chosen[row], piece, cpu::row_of(uniform, row));
    cpu::set_row(places, i, {u, v, uniform.z[row]});
    verdicts[i] = piece.verdict;
  });
  for (int axis = 0; axis < 3; ++axis) std::fill_n(places[axis] + count, cpu::column_padding, 0.5);

  // A run's last vector spills into the next run, which is written after it.
  const std::uint32_t* const positions = counting(count, scratch);
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    const Face& face = faces_[face_of[order[first]]];
    while (end < count && face_of[order[end]] == face_of[order[first]]) ++end;
    face.map(block.rows(), {end - first, positions + first}, cpu::from_row(places, first),
             cpu::from_row(block.points, first), cpu::from_row(block.normals, first),
             drawn.fullness + first);
    std::fill(block.leaves + first, block.leaves + end, face.leaf);
    for (std::size_t i = first; i < end && !all_even_; ++i) drawn.fullness[i] /= face.peak_density;
  }
  return drawn;
}

/// Settles the rows that have no verdict yet, and turns normals to point out of the shape.
void BoundaryPlan::test_exposure(const Block& block, Verdict* verdicts,
                                 cpu::Scratch& scratch) const {
  const auto rows_with = [&](Verdict verdict) {
    return Subset::all(block.count).where(scratch, [&](auto, auto row) {
      return verdicts[row] == verdict;
    });
  };
  rows_with(Verdict::keep_turned).each([normals = block.normals](auto, auto row) {
    cpu::set_row(normals, row, math::Vec3d{} - cpu::row_of(normals, row));
  });
  const Subset unsure = rows_with(Verdict::test_each);
  const Block kept = exposure_.survivors(block, unsure, scratch);
  unsure.each([&](auto, auto row) { verdicts[row] = Verdict::drop; });
  for (std::size_t i = 0; i < kept.count; ++i) {
    verdicts[kept.origins[i]] = Verdict::keep;
    cpu::set_row(block.normals, kept.origins[i], cpu::row_of(kept.normals, i));
  }
}

Block BoundaryPlan::draw(cpu::Columns& uniform, std::size_t count, cpu::Precision,
                         cpu::Scratch& scratch) const {
  const shape::Rows rows{count, {}, body_.space().draw(count, uniform, 3, scratch)};
  Drawn drawn = is_one_whole_face() ? draw_on_one_face(rows, uniform.triple(0), scratch)
                                    : draw_on_pieces(rows, uniform.triple(0), scratch);
  Verdict* const verdicts = drawn.verdicts;
  if (!all_even_) {
    drawn.candidates.each([&, bar = uniform[draws() - 1]](auto i, auto row) {
      verdicts[i] = bar[row] < drawn.fullness[i] ? verdicts[i] : Verdict::drop;
    });
  }
  Block& block = drawn.block;
  if (!exposure_.is_trivial()) test_exposure(block, verdicts, scratch);

  // One copy both leaves out what was dropped, and puts the rest back in order.
  Subset in_order = Subset::all(count);
  if (drawn.candidates.rows != nullptr) {
    auto* const positions = scratch.column<std::uint32_t>(count);
    drawn.candidates.each([&](auto i, auto row) { positions[row] = i; });
    in_order.rows = positions;
  }
  block.leaves = nullptr;
  if (!keeps_all_) {
    in_order =
        in_order.where(scratch, [&](auto, auto row) { return verdicts[row] != Verdict::drop; });
  }
  block.keep(in_order, scratch);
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
