#include "brep/factor/faces.hpp"

#include <algorithm>

#include "brep/trimming.hpp"

namespace headrace::brep {
namespace {

using Path = FunctionRef<Vec3d(double)>;

/// An endless patch or seam counts as reaching this many sizes of the shape.
constexpr double endless = 1e4;

/// Finds the outline of what is left of one patch.
class Outliner {
 public:
  Outliner(const Scene& scene, const Patch& patch) : scene_(scene), patch_(patch) {}

  /// Adds the patch's edges, and returns its verdict.
  Verdict add_to(std::vector<Edge>& edges) && {
    for_seams(scene_, patch_, {Ball{}}, [&](const Seam& seam) {
      const Curve& curve = seam.curve;
      const double most =
          curve.is_straight() ? endless * scene_.size() / length(curve.tangent_at(0)) : 1;
      const double low = std::max(curve.low(), -most), high = std::min(curve.high(), most);
      seam_ends_.insert(seam_ends_.end(), {curve.at(low), curve.at(high)});
      add([&](double t) { return curve.at(t); }, low, high);
    });
    const Verdict verdict =
        seam_ends_.empty() ? verdict_of_whole(scene_, patch_) : Verdict::test_each;
    if (verdict == Verdict::drop) return verdict;
    add_borders();
    edges.insert(edges.end(), edges_.begin(), edges_.end());
    return verdict;
  }

 private:
  void add_borders() {
    const Surface& surface = patch_.surface;
    const auto& [low, high] = std::tie(patch_.low, patch_.high);
    if (surface.kind == Surface::Kind::cylinder) {
      for (const double z : {low.z, high.z}) add_rim(surface.a, surface.b, z);
    } else if (surface.kind == Surface::Kind::cone) {
      const double top = surface.a * (1 - high.z / surface.b);
      add_rim(surface.a, surface.a, 0);
      add_rim(top, top, high.z);
    } else if (patch_.outline == Patch::Outline::ellipse) {
      add_rim(high.x, high.y, 0);
      add_rim(patch_.hole, patch_.hole, 0);
    } else if (patch_.outline == Patch::Outline::triangle) {
      for (int i = 0; i < 3; ++i) add_side(patch_.corner(i), patch_.corner((i + 1) % 3));
    } else if (surface.is_flat()) {
      for (int side = 0; side < 4; ++side) {
        const int axis = side / 2;
        Vec3d end{};
        end[axis] = (side % 2 == 0 ? low : high)[axis];
        if (std::isinf(end[axis])) continue;
        end[1 - axis] = std::min(high[1 - axis], endless * scene_.size());
        const Vec3d to = surface.point_out(end);
        end[1 - axis] = -end[1 - axis];
        add_side(surface.point_out(end), to);
      }
    }
  }

  void add_side(const Vec3d& from, const Vec3d& to) {
    const Vec3d step = to - from;
    add_border([&](double t) { return from + step * t; },
               [&](const Vec3d& point) { return dot(point - from, step) / dot(step, step); }, 1);
  }

  void add_rim(double a, double b, double z) {
    if (scene_.program().dims < 3 || a <= scene_.tolerance()) return;
    const auto at = [&](double t) {
      const auto [x, y] = math::on_unit_circle(t);
      return patch_.surface.point_out({a * x, b * y, z});
    };
    const auto place_of = [&](const Vec3d& point) {
      const Vec3d local = patch_.surface.point_in(point);
      return 0.5 + std::atan2(-local.y / b, -local.x / a) / (2 * math::pi);
    };
    add_border(at, place_of, 12);
  }

  /// Adds the stretches of a path from 0 to 1 that are kept. They end where seams do.
  void add_border(Path at, FunctionRef<double(const Vec3d&)> place_of, int pieces) {
    std::vector<double> cuts;
    cuts.reserve(pieces + 1);
    for (int i = 0; i <= pieces; ++i) cuts.push_back(1.0 * i / pieces);
    for (const Vec3d& end : seam_ends_) {
      const double t = std::clamp(place_of(end), 0.0, 1.0);
      if (length(at(t) - end) <= longest_step(scene_)) cuts.push_back(t);
    }
    std::ranges::sort(cuts);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const Vec3d within = at(Curve::generic_place(cuts[i - 1], cuts[i]));
      if (seam_ends_.empty() || verdict_at(scene_, patch_, within) != Verdict::drop)
        add(at, cuts[i - 1], cuts[i]);
    }
  }

  void add(Path at, double low, double high, int halvings = 8) {
    const Vec3d from = at(low), to = at(high);
    const double half = length(to - from) / 2;
    if (half <= scene_.tolerance() || scene_.program().dims == 1) return;
    Edge edge{at((low + high) / 2), (from + to) * 0.5, (to - from) * (0.5 / half), half};
    if (scene_.program().dims == 2) {
      // A patch in 2-D is extruded along z, and so are the points at which it ends.
      if (std::abs(edge.along.z) > 0.5) edges_.push_back({{edge.middle.x, edge.middle.y, 0}});
    } else if (fit(edge, [&](double t) { return at(std::lerp(low, high, t)); }) || halvings == 0) {
      edges_.push_back(edge);
    } else {
      add(at, low, (low + high) / 2, halvings - 1);
      add(at, (low + high) / 2, high, halvings - 1);
    }
  }

  /// Sets the bulge by interpolation, and returns whether that follows the path closely. An edge
  /// only shapes the factor off its face, so this error does not move the factor's zeros.
  bool fit(Edge& edge, Path at) const {
    const auto sample = [&](double t) {
      const Vec3d offset = at(t) - edge.middle;
      const double s = dot(offset, edge.along) / edge.half;
      return std::pair{s, (offset - edge.along * (s * edge.half)) * (1 / (1 - s * s))};
    };
    std::array<double, 4> places;
    std::array<Vec3d, 4> terms;
    for (int i = 0; i < 4; ++i)
      std::tie(places[i], terms[i]) = sample(std::array{0.1, 0.35, 0.65, 0.9}[i]);
    const double allowed = scene_.tolerance() + 1e-6 * edge.half;
    if (std::ranges::all_of(terms,
                            [&](const Vec3d& term) { return length(term) <= scene_.tolerance(); }))
      return true;
    if (!std::ranges::is_sorted(places) || !(places[0] > -1 && places[3] < 1)) return false;
    interpolate(terms, places);
    edge.bulge = terms;
    edge.is_curved = true;
    const auto [s, wanted] = sample(0.47);
    return length(terms[0] + (terms[1] + (terms[2] + terms[3] * s) * s) * s - wanted) <=
           4 * allowed;
  }

  const Scene& scene_;
  const Patch& patch_;
  std::vector<Vec3d> seam_ends_;
  std::vector<Edge> edges_;
};

/// For each edge of a leaf's profile, whether it continues a neighbour with only a slight bend.
/// There are none unless the leaf is made from a polygon.
std::vector<bool> find_facets(const Scene& scene, std::uint32_t leaf) {
  using kernel::Form;
  constexpr double least_cosine = 0.8;
  const Form form = scene.program().leaves[leaf].form;
  if (form != Form::lathed && form != Form::polygon && form != Form::long_polygon) return {};
  const std::span<const double> operands = scene.operands_of(leaf);
  const int size = static_cast<int>(operands.size());
  const int count = form == Form::lathed ? (size - kernel::first_edge_operand) / 4
                                         : kernel::corner_count(form, size);
  const auto end_of = [&](int edge, int end) {
    const int x = form == Form::lathed ? kernel::first_edge_operand + 4 * (edge % count) + 2 * end
                                       : kernel::first_corner_operand + 2 * ((edge + end) % count);
    return Vec3d{operands[x], operands[x + 1], 0};
  };
  const auto way_of = [&](int edge) {
    return normalized(end_of(edge, 1) - end_of(edge, 0), Vec3d{});
  };
  std::vector<bool> is_facet(count);
  for (int i = 0; i < count; ++i) {
    if (count > 1 && dot(way_of(i), way_of(i + 1)) > least_cosine)
      is_facet[i] = is_facet[(i + 1) % count] = true;
  }
  return is_facet;
}

void find_lost_tips(const Scene& scene, Face& face) {
  const Surface& surface = face.surface();
  std::vector<double> heights;
  if (surface.kind == Surface::Kind::cone) heights = {surface.b};
  if (surface.kind == Surface::Kind::torus && surface.a != 0) {
    if (surface.is_spindle()) {
      heights = {-surface.pole_height(), surface.pole_height()};
    } else if (surface.a - surface.tube().reach <= scene.tolerance()) {
      heights = {-surface.tube().lean};
    }
  }
  for (const double height : heights) {
    Ball tip{surface.point_out({0, 0, height})};
    if (face.edges.empty() || face.verdict_of(scene, tip.centre) != Verdict::drop) continue;
    for (const Edge& edge : face.edges) {
      const Vec3d offset = tip.centre - edge.middle;
      const double along = std::clamp(dot(offset, edge.along), -edge.half, edge.half);
      tip.radius = std::min(tip.radius, 0.8 * length(offset - edge.along * along));
    }
    if (tip.radius > scene.tolerance()) face.lost_tips.push_back(tip);
  }
}

void find_heights(const Scene& scene, Face& face) {
  const Surface& surface = face.surface();
  if (surface.kind != Surface::Kind::cylinder || scene.program().dims < 3 || face.edges.empty())
    return;
  face.bottom = HUGE_VAL;
  face.top = -HUGE_VAL;
  for (const Edge& edge : face.edges) {
    // The edge may be highest between its ends. A thousandth allows for the error of its fit.
    double reach =
        scene.tolerance() + edge.half * (1e-3 + std::abs(dot(edge.along, surface.axes[2])));
    for (const Vec3d& term : edge.bulge) reach += std::abs(dot(term, surface.axes[2]));
    const double height = surface.point_in(edge.middle).z;
    face.bottom = std::min(face.bottom, height - reach);
    face.top = std::max(face.top, height + reach);
  }
}

double width_of(const Face& face) {
  if (!face.surface().is_flat()) return HUGE_VAL;
  math::Aabb box;
  for (const auto& [patch, verdict] : face.members) {
    if (!(patch.ball().radius < HUGE_VAL)) return HUGE_VAL;
    for (int i = 0; i < 4; ++i) {
      box.add(face.surface().point_in(
          patch.surface.point_out(math::Aabb{patch.low, patch.high}.corner(i))));
    }
  }
  return std::min(box.sides().x, box.sides().y);
}

}  // namespace

Verdict Face::verdict_of(const Scene& scene, const Vec3d& point, Vec3d* outward) const {
  for (const auto& [patch, whole] : members) {
    const Vec3d own = patch.closest_to(point);
    if (length(own - point) > 2 * scene.tolerance()) continue;
    const Verdict verdict = whole == Verdict::test_each ? verdict_at(scene, patch, own) : whole;
    if (verdict == Verdict::drop) continue;
    if (outward != nullptr)
      *outward = patch.surface.normal_at(own) * (verdict == Verdict::keep ? 1.0 : -1.0);
    return verdict;
  }
  return Verdict::drop;
}

Faces faces_of(const Scene& scene, const Selection& selection) {
  std::vector<Face> faces;
  std::vector<Face> facets;
  const auto add_leaf = [&](std::uint32_t leaf) {
    const kernel::Leaf& own = scene.program().leaves[leaf];
    if (!selection.has_any_of(own)) return;
    const std::vector<bool> is_facet = find_facets(scene, leaf);
    scene.for_patches(leaf, {Ball{}}, [&](const Patch& patch) {
      if (!selection.has(patch.label.part) || patch.ball().radius <= scene.tolerance()) return;
      Face face{.members = {{patch, Verdict::drop}}};
      face.members[0].verdict = Outliner(scene, patch).add_to(face.edges);
      if (face.members[0].verdict == Verdict::drop) return;
      face.is_revolved = own.form == kernel::Form::lathed || own.form == kernel::Form::cone;
      face.is_facet = patch.surface.kind == Surface::Kind::cone ||
                      (patch.label.number < is_facet.size() && is_facet[patch.label.number]);
      if (face.is_facet) return facets.push_back(std::move(face));
      const auto same = std::ranges::find_if(faces, [&](const Face& other) {
        return fit_of(scene, patch, other.members[0].patch) == Fit::coincident;
      });
      if (same == faces.end()) return faces.push_back(std::move(face));
      same->members.push_back(face.members[0]);
      same->edges.insert(same->edges.end(), face.edges.begin(), face.edges.end());
    });
  };
  scene.for_leaves({Ball{}}, add_leaf);
  std::ranges::move(facets, std::back_inserter(faces));
  math::Aabb box;
  for (Face& face : faces) {
    for (const Face::Member& member : face.members) box = box | member.patch.bounds();
    find_lost_tips(scene, face);
    find_heights(scene, face);
    face.width = width_of(face);
  }
  std::vector<Ridge> ridges = ridges_of(scene, faces);
  for (int axis = scene.program().dims; axis < 3; ++axis) box.low[axis] = box.high[axis] = 0;
  return {std::move(faces), std::move(ridges), box};
}

}  // namespace headrace::brep
