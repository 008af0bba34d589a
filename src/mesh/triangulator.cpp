#include "mesh/triangulator.hpp"

#include <algorithm>

namespace headrace::mesh {
namespace {

/// A corner that turns by less, in radians, may be a straight one bent by rounding.
constexpr double clear_turn = 1e-4;

}  // namespace

bool Triangulator::recut(std::span<Face> fan) {
  project(fan);
  blockers_.clear();
  for (Index i = 0; i < corners_.size(); ++i) {
    if (turn_at(i) <= clear_turn * clear_turn) blockers_.push_back(i);
  }
  if (blockers_.empty()) return true;
  std::sort(blockers_.begin(), blockers_.end(),
            [&](Index i, Index j) { return corners_[i].x < corners_[j].x; });
  budget_ += 100 * std::ssize(corners_);

  Index at = 1;
  double least_turn = clear_turn;
  bool tangled = false;
  for (std::size_t done = 0; done < fan.size(); ++done) {
    if (done % 256 == 255) report_progress("triangulating", 0);
    const std::size_t left = corners_.size() - done;
    for (std::size_t tried = 0; left > 3 && !tangled && !is_ear(at, least_turn);) {
      if (budget_ < 0) return false;
      at = corners_[at].after;
      if (++tried < left) continue;
      // With no ear at all, what is left has no area or crosses itself, and any cut will do.
      tangled = least_turn == 0;
      least_turn = 0;
      tried = 0;
    }
    if (budget_ < 0) return false;
    Corner& ear = corners_[at];
    fan[done] = {corners_[ear.before].vertex, ear.vertex, corners_[ear.after].vertex};
    ear.clipped = true;
    corners_[ear.before].after = ear.after;
    corners_[ear.after].before = ear.before;
    // Skipping a corner keeps the triangles small, and so the search for blockers short.
    at = corners_[ear.after].after;
  }
  return true;
}

void Triangulator::project(std::span<const Face> fan) {
  const Vec3d normal = vector_area_of(vertices_, fan);
  const int axis = greatest_axis(max(normal, -normal));
  const int x = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
  const int y = 3 - axis - x;

  const auto count = static_cast<Index>(fan.size() + 2);
  corners_.resize(count);
  for (Index i = 0; i < count; ++i) {
    const Index v = i < 2 ? fan[0][i] : fan[i - 2][2];
    const Index before = i == 0 ? count - 1 : i - 1;
    corners_[i] = {vertices_[v][x], vertices_[v][y], v, before, i + 1 == count ? 0 : i + 1, false};
  }
}

double Triangulator::turn_at(Index corner) const {
  const Corner& b = corners_[corner];
  const Corner& a = corners_[b.before];
  const Corner& c = corners_[b.after];
  const double area = turn(a, b, c);
  const double sides = squared_distance(a, b) * squared_distance(b, c);
  return sides > 0 ? area * std::abs(area) / sides : 0;
}

bool Triangulator::is_ear(Index corner, double least_turn) {
  const Corner& b = corners_[corner];
  const Corner& a = corners_[b.before];
  const Corner& c = corners_[b.after];
  --budget_;
  if (squared_distance(a, b) == 0) return true;  // A repeated corner takes nothing away.
  if (turn_at(corner) <= least_turn * least_turn) return false;

  const auto [left, right] = std::minmax({a.x, b.x, c.x});
  // A corner just outside the new edge would be left with a sliver.
  const double margin = least_turn * 1e-2 * squared_distance(a, c);
  auto blocker = std::partition_point(blockers_.begin(), blockers_.end(),
                                      [&, x = left](Index i) { return corners_[i].x < x; });
  for (; blocker != blockers_.end() && corners_[*blocker].x <= right; ++blocker) {
    --budget_;
    const Corner& p = corners_[*blocker];
    if (p.clipped || turn(c, a, p) < -margin || turn(a, b, p) < 0 || turn(b, c, p) < 0) continue;
    if (squared_distance(p, a) > 0 && squared_distance(p, c) > 0 && squared_distance(p, b) > 0) {
      return false;
    }
    // Another visit to one of the ear's corners is in the way only if its edges enter the ear.
    budget_ -= 8;
    for (const Index end : {p.before, p.after}) {
      const Corner& q = corners_[end];
      if (squared_distance(p, b) == 0 && turn(a, b, q) > 0 && turn(b, c, q) > 0) return false;
    }
  }
  return true;
}

}  // namespace headrace::mesh
