#pragma once

#include <array>
#include <vector>

#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// Convex and flat, and wound as the face that it was cut from.
using Polygon = std::vector<Vec3d>;

/// Cuts a face into fragments, each of which other solids bury wholly or not at all.
class FaceCutter {
 public:
  /// Faces within `tolerance` of each other coincide. `face` must have some area.
  FaceCutter(const Triangle& face, double tolerance);

  const Vec3d& normal() const { return normal_; }
  /// Notes where `other` meets the face. Where the two coincide and look the same way, only one
  /// may count, which is `other` if it `has_priority`.
  void meet(const Triangle& other, bool has_priority);

  struct Fragment {
    Polygon corners;
    Vec3d centre;
    /// A face with priority coincides with the fragment.
    bool is_taken;
  };
  std::vector<Fragment> fragments() const;

 private:
  /// A line in the face's plane.
  struct Line {
    Vec3d through;
    /// The unit normal of the line, within the plane.
    Vec3d across;

    double side_of(const Vec3d& p) const { return dot(p - through, across); }
    Line reversed() const { return {through, -across}; }
  };
  /// A stretch of a line along which another face meets this one.
  struct Seam {
    Line line;
    Vec3d start, end;
  };
  /// A polygon that is still to be cut, with what lies on it.
  struct Job {
    Polygon corners;
    std::vector<Seam> seams;
    /// Faces with priority.
    std::vector<const Triangle*> rivals;
  };

  double height_of(const Vec3d& p) const { return dot(p - face_.a, normal_); }
  Line line_through(const Vec3d& start, const Vec3d& end) const;
  void meet_steeply(const Triangle& corners, std::array<double, 3> heights);
  void add_seam(const Vec3d& start, const Vec3d& end);
  /// Clips `seam` to the line's positive side. False if too little is left.
  bool clip(Seam& seam, const Line& line) const;
  /// Chooses the next line to cut along. If the line follows a seam, that seam is removed.
  Line choose_cut(std::vector<Seam>& seams) const;
  Job part_of(const Job& job, const Line& line, bool is_cut) const;
  bool covers(const Triangle& rival, const Vec3d& point) const;

  Triangle face_;
  Vec3d normal_;
  double tolerance_;
  /// No narrower fragment is cut off, as it could lie in the gap between two solids that touch.
  double least_width_;
  std::vector<Seam> seams_;
  std::vector<Triangle> rivals_;
};

}  // namespace headrace::mesh
