#include "mesh/face_cutter.hpp"

#include <algorithm>
#include <utility>

namespace headrace::mesh {

FaceCutter::FaceCutter(const Triangle& face, double tolerance)
    : face_(face),
      outline_{face.a, face.b, face.c},
      normal_(normalized(face.vector_area(), Vec3d{})),
      tolerance_(tolerance),
      least_width_(2 * tolerance) {}

FaceCutter::Line FaceCutter::line_through(const Vec3d& start, const Vec3d& end) const {
  return {start, normalized(cross(normal_, end - start), Vec3d{})};
}

void FaceCutter::meet(const Triangle& other, const Relation& relation) {
  const std::array heights{height_of(other.a), height_of(other.b), height_of(other.c)};
  const auto [lowest, highest] = std::ranges::minmax(heights);
  if (lowest > tolerance_ || highest < -tolerance_) return;
  if (bodies_.empty() || bodies_.back() != relation.body) bodies_.push_back(relation.body);
  const double alignment = dot(normalized(other.vector_area(), Vec3d{}), normal_);
  if (std::abs(alignment) < parallel_cosine) {
    if (relation.cuts) meet_steeply(other, heights, relation.body);
    return;
  }
  const bool takes = alignment > 0 ? relation.takes_if_alike : relation.takes_if_opposed;
  if (!takes && !relation.cuts) return;

  Polygon contact{other.a, other.b, other.c};
  contact = clipped(contact, [&](const Vec3d& p) { return tolerance_ - height_of(p); });
  contact = clipped(contact, [&](const Vec3d& p) { return tolerance_ + height_of(p); });
  for (std::size_t i = 0; i < contact.size(); ++i) {
    add_seam(contact[i], contact[(i + 1) % contact.size()], relation.body);
  }
  if (takes || relation.is_noted)
    rivals_.push_back(
        {alignment > 0 ? other : Triangle{other.a, other.c, other.b}, relation.body, takes});
}

void FaceCutter::meet_steeply(const Triangle& corners, std::array<double, 3> heights, Index body) {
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
  for (int i = 1; i < count; ++i) add_seam(ends[i - 1], ends[i], body);
  if (count == 3) add_seam(ends[2], ends[0], body);
}

void FaceCutter::add_seam(const Vec3d& start, const Vec3d& end, Index body) {
  if (length(cross(normal_, end - start)) <= least_width_) return;
  Seam seam{line_through(start, end), start, end, body};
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
    const auto middle = seams.begin() + std::ssize(seams) / 2;
    const Line line = middle->line;
    seams.erase(middle);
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
  Job part{is_cut ? clipped(job.corners, side_of) : job.corners, {}, {}, job.bodies};
  for (Seam seam : job.seams) {
    if (clip(seam, line)) part.seams.push_back(seam);
  }
  for (const Rival* rival : job.rivals) {
    const auto& [a, b, c] = rival->corners;
    if (!is_cut || std::max({side_of(a), side_of(b), side_of(c)}) > 0) {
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

bool FaceCutter::is_lost(Job& job, FunctionRef<bool(Index, const Vec3d&)> buries) const {
  std::vector<Index> crossing;
  for (const Seam& seam : job.seams) {
    if (crossing.empty() || crossing.back() != seam.body) crossing.push_back(seam.body);
  }
  const Vec3d centre = mean_of(job.corners);
  auto next = crossing.begin();
  for (const Index body : job.bodies) {
    if (next != crossing.end() && *next == body) {
      ++next;
      continue;
    }
    const auto takes = [&](const Rival* rival) {
      return rival->body == body && rival->takes && covers(rival->corners, centre);
    };
    if (std::ranges::any_of(job.rivals, takes) || buries(body, centre)) return true;
  }
  job.bodies = std::move(crossing);
  return false;
}

FaceCutter::Result FaceCutter::cut(FunctionRef<bool(Index, const Vec3d&)> buries) const {
  std::vector<Job> jobs(1, {outline_, seams_, {}, bodies_});
  for (const Rival& rival : rivals_) jobs[0].rivals.push_back(&rival);
  Result result{{}, !is_narrowed_};
  for (std::size_t steps = 1; !jobs.empty(); ++steps) {
    if (steps % 4096 == 0) report_progress("joining shells", 0);
    Job job = std::move(jobs.back());
    jobs.pop_back();
    if (is_lost(job, buries)) {
      result.is_whole = false;
      continue;
    }
    if (job.seams.empty()) {
      const Vec3d centre = mean_of(job.corners);
      const auto is_on = [&](const Rival* rival) { return covers(rival->corners, centre); };
      result.fragments.push_back(
          {std::move(job.corners), centre, std::ranges::any_of(job.rivals, is_on)});
      continue;
    }
    const auto reach = [&](const Line& line) {
      double most = -HUGE_VAL;
      for (const Vec3d& corner : job.corners) most = std::max(most, line.side_of(corner));
      return most;
    };
    Line line = choose_cut(job.seams);
    if (reach(line) < reach(line.reversed())) line = line.reversed();
    const bool is_cut = reach(line.reversed()) > least_width_;
    jobs.push_back(part_of(job, line, is_cut));
    if (is_cut) jobs.push_back(part_of(job, line.reversed(), true));
  }
  return result;
}

std::optional<Aabb> FaceCutter::narrow(FunctionRef<bool(Index, const Vec3d&)> buries) {
  const Result left = cut(buries);
  if (left.fragments.empty()) return std::nullopt;
  Aabb box;
  for (const Fragment& fragment : left.fragments) {
    for (const Vec3d& corner : fragment.corners) box.add(corner);
  }
  // The new outline keeps clear of the fragments, so it cuts no slivers off them.
  box = box.grown(box.diagonal() / 100 + 16 * tolerance_);
  for (int axis = 0; axis < 3; ++axis) {
    outline_ = clipped(outline_, [&](const Vec3d& p) { return p[axis] - box.low[axis]; });
    outline_ = clipped(outline_, [&](const Vec3d& p) { return box.high[axis] - p[axis]; });
  }
  is_narrowed_ = !left.is_whole;
  std::erase_if(seams_, [&](const Seam& seam) {
    return !box.overlaps({min(seam.start, seam.end), max(seam.start, seam.end)});
  });
  return box;
}

}  // namespace headrace::mesh
