#include "sample/piece.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "shape/field.hpp"

namespace headrace::sample {
namespace {

using math::Vec3d;
using shape::Box;

/// Boxes around a piece's points and normals, and its size along u and v.
struct Survey {
  Box points{};
  Box normals{};
  double along_u = 1, along_v = 0;
};

Box with_point(const Box& box, const Vec3d& point) { return box | Box{point, point}; }

Survey survey_patch(const Piece& piece) {
  constexpr std::size_t count = 9;
  cpu::Scratch scratch;
  const shape::Rows rows = piece.face->body->space().scenarios(0, count, scratch);
  const Columns3 uniform = scratch.triple(count);
  const Columns3 normals = scratch.triple(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = i / 3;
    cpu::set_row(uniform, i, {piece.u + piece.du * (i % 3) / 2, piece.v + piece.dv * row / 2, 0});
  }
  piece.face->map(rows, Subset::all(count), uniform, rows.points, normals, scratch.column(count));

  Survey survey;
  for (std::size_t i = 0; i < count; ++i) {
    survey.points = with_point(survey.points, cpu::row_of(rows.points, i));
    survey.normals = with_point(survey.normals, cpu::row_of(normals, i));
  }
  const auto apart = [&](int i, int j) {
    return length(cpu::row_of(rows.points, i) - cpu::row_of(rows.points, j));
  };
  survey.along_u = apart(3, 4) + apart(4, 5);
  survey.along_v = apart(1, 4) + apart(4, 7);
  // Over a quarter turn or less, a curve strays from three of its points by far less than this.
  survey.points = survey.points.grown(survey.points.sides() * 0.25);
  survey.normals = survey.normals.grown(survey.normals.sides() * 0.25);
  return survey;
}

Survey survey_triangles(const Piece& piece) {
  const mesh::SurfaceTable& table = *piece.face->triangles;
  const auto entries = table.entries_between(piece.u, piece.u + piece.du);
  Survey own;
  for (const auto& entry : entries) {
    const auto corner = [&](int i) { return table.view().vertices[entry.corners.vertex[i]]; };
    for (int i = 0; i < 3; ++i) own.points = with_point(own.points, corner(i));
    own.normals =
        with_point(own.normals, kernel::unit_normal(corner(1) - corner(0), corner(2) - corner(0)));
  }

  constexpr std::size_t corners = 8;
  cpu::Scratch scratch;
  const shape::Rows rows = piece.face->body->space().scenarios(0, corners, scratch);
  const Columns3 normals = scratch.triple(corners);
  for (std::size_t i = 0; i < corners; ++i) {
    cpu::set_row(rows.points, i, own.points.corner(i));
    cpu::set_row(normals, i, own.normals.corner(i));
  }
  piece.face->body->leaves()[piece.face->leaf].place_boundary(
      rows, Subset::all(corners), rows.points, normals, scratch.column(corners));
  Survey placed{.along_u = piece.du > 0x1p-30 ? 1.0 : 0.0};
  for (std::size_t i = 0; i < corners; ++i) {
    placed.points = with_point(placed.points, cpu::row_of(rows.points, i));
    placed.normals = with_point(placed.normals, cpu::row_of(normals, i));
  }
  return placed;
}

Survey survey(const Piece& piece) {
  const shape::Body& body = *piece.face->body;
  const shape::Leaf& leaf = body.leaves()[piece.face->leaf];
  const Box anywhere = leaf.outline().grown(leaf.margin(body.tolerance()));
  if (leaf.varies()) return {anywhere, Box::everything(), 0, 0};
  if (piece.face->triangles) return survey_triangles(piece);
  const bool has_v = body.dims() == 3;
  if (body.dims() > 1 && piece.du > 0.25) return {anywhere, Box::everything(), 1, 0};
  if (has_v && piece.dv > 0.25) return {anywhere, Box::everything(), 0, 1};
  return survey_patch(piece);
}

bool may_be_kept(const Piece& piece, const Criteria& criteria) {
  const shape::Body& body = *piece.face->body;
  const Survey found = survey(piece);
  const Box turned{-found.normals.high, -found.normals.low};
  if (!criteria.may_hold(found.points, found.normals, {}) &&
      !criteria.may_hold(found.points, turned, {})) {
    return false;
  }
  if (body.lone_leaf() != nullptr || body.is_sheets() || !body.has_steady_field()) return true;

  // The field is never more than the distance to the boundary.
  cpu::Scratch scratch;
  const shape::Rows rows = body.space().scenarios(0, 1, scratch);
  cpu::set_row(rows.points, 0, found.points.centre());
  double* const value = scratch.column(1);
  evaluate_field(body, rows, {}, {value});
  return std::abs(*value) <= found.points.diagonal() / 2 + 2 * body.tolerance();
}

/// The piece's halves, or the piece alone if it cannot be cut.
std::vector<Piece> halves(Piece piece) {
  const Survey found = survey(piece);
  if (found.along_u == 0 && found.along_v == 0) return {piece};
  const bool across_u = found.along_u >= found.along_v;
  (across_u ? piece.du : piece.dv) /= 2;
  Piece second = piece;
  (across_u ? second.u : second.v) += across_u ? piece.du : piece.dv;
  return {piece, second};
}

}  // namespace

bool refine(std::vector<Piece>& pieces, const Criteria& criteria) {
  double total = 0;
  for (const Piece& piece : pieces) total += piece.weight();
  const double heavy = total / static_cast<double>(pieces.size()) / 2;

  std::vector<std::vector<Piece>> cut(pieces.size());
  parallel_ranges("planning", pieces.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      cut[i] = pieces[i].weight() < heavy ? std::vector{pieces[i]} : halves(pieces[i]);
      if (pieces[i].weight() < heavy) continue;
      std::erase_if(cut[i], [&](const Piece& piece) { return !may_be_kept(piece, criteria); });
    }
  });
  bool changed = false;
  std::vector<Piece> refined;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    changed = changed || cut[i].size() != 1 || cut[i][0].weight() != pieces[i].weight();
    refined.insert(refined.end(), cut[i].begin(), cut[i].end());
  }
  pieces = std::move(refined);
  return changed;
}

}  // namespace headrace::sample
