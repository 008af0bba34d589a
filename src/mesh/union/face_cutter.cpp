#include "mesh/union/face_cutter.hpp"

#include <algorithm>
#include <utility>

namespace headrace::mesh {
namespace {

/// The point between `a` and `b` where a linear function with those values there is 0.
Vec3d zero_between(const Vec3d& a, const Vec3d& b, double at_a, double at_b) {
  return a + (b - a) * (at_a / (at_a - at_b));
}

/// Sutherland-Hodgman clipping (1974): the part of `polygon` where the linear `level` is 0 or more.
template <class Level>
Polygon clipped(const Polygon& polygon, const Level& level) {
  Polygon kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3d& a = polygon[i];
    const Vec3d& b = polygon[(i + 1) % polygon.size()];
    const double at_a = level(a);
    const double at_b = level(b);
    if (at_a >= 0) kept.push_back(a);
    if (std::min(at_a, at_b) < 0 && std::max(at_a, at_b) > 0) {
      kept.push_back(zero_between(a, b, at_a, at_b));
    }
  }
  return kept;
}

Vec3d mean_of(const Polygon& polygon) {
  Vec3d sum{};
  for (const Vec3d& corner : polygon) sum = sum + (corner - polygon[0]);
  return polygon[0] + sum * (1 / static_cast<double>(polygon.size()));
}

}  // namespace

FaceCutter::FaceCutter(const Triangle& face, double tolerance)
    : face_(face),
      normal_(normalized(face.vector_area(), Vec3d{})),
      tolerance_(tolerance),
      least_width_(2 * tolerance) {}

FaceCutter::Line FaceCutter::line_through(const Vec3d& start, const Vec3d& end) const {
  return {start, normalized(cross(normal_, end - start), Vec3d{})};
}

void FaceCutter::meet(const Triangle& other, bool has_priority) {
  const std::array heights{height_of(other.a), height_of(other.b), height_of(other.c)};
  const auto [lowest, highest] = std::ranges::minmax(heights);
  if (lowest > tolerance_ || highest < -tolerance_) return;
  const double alignment = dot(normalized(other.vector_area(), Vec3d{}), normal_);
  if (std::abs(alignment) < 0.99995) return meet_steeply(other, heights);

  // At less than half a degree, the region in which the two coincide has some width.
  Polygon contact{other.a, other.b, other.c};
  contact = clipped(contact, [&](const Vec3d& p) { return tolerance_ - height_of(p); });
  contact = clipped(contact, [&](const Vec3d& p) { return tolerance_ + height_of(p); });
  for (std::size_t i = 0; i < contact.size(); ++i) {
    add_seam(contact[i], contact[(i + 1) % contact.size()]);
  }
  if (has_priority && alignment > 0) rivals_.push_back(other);
}

void FaceCutter::meet_steeply(const Triangle& corners, std::array<double, 3> heights) {
  for (double& height : heights) height = std::abs(height) <= tolerance_ ? 0 : height;
  std::array<Vec3d, 3> ends{};
  int count = 0;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    if (heights[i] == 0) {
      ends[count++] = corners[i];
    } else if (heights[j] != 0 && (heights[i] < 0) != (heights[j] < 0)) {
      ends[count++] = zero_between(corners[i], corners[j], heights[i], heights[j]);
    }
  }
  for (int i = 1; i < count; ++i) add_seam(ends[i - 1], ends[i]);
  if (count == 3) add_seam(ends[2], ends[0]);
}

void FaceCutter::add_seam(const Vec3d& start, const Vec3d& end) {
  if (length(cross(normal_, end - start)) <= least_width_) return;
  Seam seam{line_through(start, end), start, end};
  if (clip(seam, line_through(face_.a, face_.b)) && clip(seam, line_through(face_.b, face_.c)) &&
      clip(seam, line_through(face_.c, face_.a))) {
    seams_.push_back(seam);
  }
}

bool FaceCutter::clip(Seam& seam, const Line& line) const {
  const double at_start = line.side_of(seam.start);
  const double at_end = line.side_of(seam.end);
  if (std::max(at_start, at_end) <= least_width_) return false;
  if (std::min(at_start, at_end) < 0) {
    (at_start < 0 ? seam.start : seam.end) = zero_between(seam.start, seam.end, at_start, at_end);
  }
  return true;
}

/// A large set of seams is first split at its median, or a curve of n would take n * n steps.
FaceCutter::Line FaceCutter::choose_cut(std::vector<Seam>& seams) const {
  const auto along_seam = [&] {
    const Line line = std::exchange(seams[seams.size() / 2], seams.back()).line;
    seams.pop_back();
    return line;
  };
  if (seams.size() <= 32) return along_seam();
  std::vector<Vec3d> middles;
  Aabb box;
  for (const Seam& seam : seams) box.add(middles.emplace_back((seam.start + seam.end) * 0.5));
  Vec3d axis{};
  axis[box.longest_axis()] = 1;
  const Vec3d across = normalized(axis - normal_ * dot(axis, normal_), seams[0].line.across);
  const auto median = middles.begin() + std::ssize(middles) / 2;
  std::ranges::nth_element(middles, median, {}, [&](const Vec3d& p) { return dot(p, across); });
  const Line halving{*median, across};
  const auto count_beyond = [&](const Line& line) {
    return std::ranges::count_if(seams, [&](Seam seam) { return clip(seam, line); });
  };
  const auto larger_half = std::max(count_beyond(halving), count_beyond(halving.reversed()));
  return 4 * larger_half <= 3 * std::ssize(seams) ? halving : along_seam();
}

FaceCutter::Job FaceCutter::part_of(const Job& job, const Line& line, bool is_cut) const {
  const auto side_of = [&](const Vec3d& p) { return line.side_of(p); };
  Job part{is_cut ? clipped(job.corners, side_of) : job.corners, {}, {}};
  for (Seam seam : job.seams) {
    if (clip(seam, line)) part.seams.push_back(seam);
  }
  for (const Triangle* rival : job.rivals) {
    if (!is_cut || std::max({side_of(rival->a), side_of(rival->b), side_of(rival->c)}) > 0) {
      part.rivals.push_back(rival);
    }
  }
  return part;
}

bool FaceCutter::covers(const Triangle& rival, const Vec3d& point) const {
  const Vec3d area = rival.vector_area();
  // A point on the edge between two rivals must not slip through.
  const auto is_within = [&](const Vec3d& start, const Vec3d& end) {
    return line_through(start, end).side_of(point) >= -1e-3 * tolerance_;
  };
  return std::abs(dot(point - rival.a, area)) <= tolerance_ * dot(normal_, area) &&
         is_within(rival.a, rival.b) && is_within(rival.b, rival.c) && is_within(rival.c, rival.a);
}

std::vector<FaceCutter::Fragment> FaceCutter::fragments() const {
  std::vector<Job> jobs(1, {{face_.a, face_.b, face_.c}, seams_, {}});
  for (const Triangle& rival : rivals_) jobs[0].rivals.push_back(&rival);
  std::vector<Fragment> fragments;
  while (!jobs.empty()) {
    Job job = std::move(jobs.back());
    jobs.pop_back();
    if (job.seams.empty()) {
      const Vec3d centre = mean_of(job.corners);
      const bool is_taken = std::ranges::any_of(
          job.rivals, [&](const Triangle* rival) { return covers(*rival, centre); });
      fragments.push_back({std::move(job.corners), centre, is_taken});
      continue;
    }
    const auto reach = [&](const Line& line) {
      double most = -HUGE_VAL;
      for (const Vec3d& corner : job.corners) most = std::max(most, line.side_of(corner));
      return most;
    };
    Line cut = choose_cut(job.seams);
    if (reach(cut) < reach(cut.reversed())) cut = cut.reversed();
    const bool is_cut = reach(cut.reversed()) > least_width_;
    jobs.push_back(part_of(job, cut, is_cut));
    if (is_cut) jobs.push_back(part_of(job, cut.reversed(), true));
  }
  return fragments;
}

}  // namespace headrace::mesh
