#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/function_ref.hpp"
#include "mesh/polygon.hpp"

namespace headrace::mesh {

/// Cuts a face into fragments, each of which other solids bury wholly or not at all.
class FaceCutter {
 public:
  /// Faces within `tolerance` of each other coincide. `face` must have some area.
  FaceCutter(const Triangle& face, double tolerance);

  const Vec3d& normal() const { return normal_; }

  /// What another face is to this one.
  struct Relation {
    /// The body that it belongs to. Faces of one body must be met one after another.
    Index body = 0;
    /// Whether it takes the place where the two coincide, if it faces the same way or the other.
    bool takes_if_alike = false;
    bool takes_if_opposed = false;
    /// Whether fragments should say that they coincide with it.
    bool is_noted = false;
    /// Whether the face must be cut where the two cross.
    bool cuts = true;
  };
  void meet(const Triangle& other, const Relation& relation);

  struct Fragment {
    /// Wound as the face.
    Polygon corners;
    Vec3d centre;
    /// It coincides with a face that is noted.
    bool is_covered;
  };
  struct Result {
    /// Without those that other faces have taken, or that a body buries.
    std::vector<Fragment> fragments;
    bool is_whole = true;
  };
  /// `buries(body, point)` is asked of a polygon that the body's faces no longer cross, with a
  /// point of it. If it holds, the polygon is dropped uncut, so the work follows what is left.
  Result cut(FunctionRef<bool(Index, const Vec3d&)> buries) const;
  Result cut() const {
    return cut([](Index, const Vec3d&) { return false; });
  }

  /// Gives up the outskirts of the face that are lost already. Returns a box around the rest, which
  /// is all that later faces need meet, or nothing if none is left.
  std::optional<Aabb> narrow(FunctionRef<bool(Index, const Vec3d&)> buries);
  /// A point of the part of the face that has not been given up.
  Vec3d centre() const { return mean_of(outline_); }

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
    Index body;
  };
  /// A face that lies on this one.
  struct Rival {
    Triangle corners;
    Index body;
    /// Otherwise it is only noted.
    bool takes;
  };
  /// A polygon that is still to be cut, with what lies on it.
  struct Job {
    Polygon corners;
    std::vector<Seam> seams;
    std::vector<const Rival*> rivals;
    /// The bodies that crossed the polygon that this one was cut from.
    std::vector<Index> bodies;
  };

  double height_of(const Vec3d& p) const { return dot(p - face_.a, normal_); }
  Line line_through(const Vec3d& start, const Vec3d& end) const;
  void meet_steeply(const Triangle& corners, std::array<double, 3> heights, Index body);
  void add_seam(const Vec3d& start, const Vec3d& end, Index body);
  /// Clips `seam` to the line's positive side. False if too little is left.
  bool clip(Seam& seam, const Line& line) const;
  /// Chooses the next line to cut along. If the line follows a seam, that seam is removed.
  Line choose_cut(std::vector<Seam>& seams) const;
  Job part_of(const Job& job, const Line& line, bool is_cut) const;
  /// Updates the job's bodies, and says whether one that no longer crosses it buries or takes it.
  bool is_lost(Job& job, FunctionRef<bool(Index, const Vec3d&)> buries) const;
  bool covers(const Triangle& rival, const Vec3d& point) const;

  Triangle face_;
  Polygon outline_;
  bool is_narrowed_ = false;
  Vec3d normal_;
  double tolerance_;
  /// No narrower fragment is cut off, as it could lie in the gap between two solids that touch.
  double least_width_;
  std::vector<Seam> seams_;
  std::vector<Rival> rivals_;
  /// In the order in which they were met.
  std::vector<Index> bodies_;
};

}  // namespace headrace::mesh
