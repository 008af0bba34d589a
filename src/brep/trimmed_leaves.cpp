#include "brep/trimmed_leaves.hpp"

#include "accel/mesh_index.hpp"
#include "brep/trimming.hpp"

namespace headrace::brep {

bool TrimmedLeaves::is_large_mesh(const kernel::Leaf& leaf) {
  return leaf.mesh != nullptr && leaf.mesh->mesh().faces().size() > 16;
}

TrimmedLeaves::TrimmedLeaves(const Scene& scene, const Selection& selection,
                             std::span<const std::uint32_t> leaves) {
  std::vector<Feature> features;
  for (const std::uint32_t leaf : leaves) {
    if (!scene.is_present(leaf)) continue;
    if (is_large_mesh(scene.program().leaves[leaf]) && add_untouched_mesh(scene, selection, leaf)) {
      continue;
    }
    add_leaf(scene, selection, leaf, features);
  }
  features_ = {std::move(features), 3,
               [&](const Feature& feature) {
                 return feature.curve < 0 ? patches_[feature.patch].bounds()
                                          : curves_[feature.curve].bounds();
               },
               math::Bvh<Feature>::Split::middle};
}

Verdict TrimmedLeaves::trim(const Scene& scene, const Selection& selection, const Patch& patch,
                            std::vector<Feature>& features) {
  // A seam that two patches share is kept once, for the one that would win the tie.
  const auto is_kept_by = [&](const Patch& other) {
    return selection.has(other.label.part) && other.label.precedes(patch.label);
  };
  const FunctionRef<bool(const Patch&)> may_share = is_kept_by;
  bool has_seam = false;
  for_seams(scene, patch, {Ball{}, &may_share}, [&](const Seam& seam) {
    has_seam = true;
    if (seam.is_shared) return;
    features.push_back({static_cast<std::uint32_t>(patches_.size()),
                        static_cast<std::int32_t>(curves_.size()), seam.verdict});
    curves_.push_back(seam.curve);
  });
  if (has_seam) return Verdict::test_each;
  return verdict_of_whole(scene, patch);
}

void TrimmedLeaves::add_leaf(const Scene& scene, const Selection& selection, std::uint32_t leaf,
                             std::vector<Feature>& features) {
  const bool is_large = is_large_mesh(scene.program().leaves[leaf]);
  std::vector<std::uint32_t> kept;
  std::vector<std::uint32_t> flipped;
  const auto is_in_sight = [&](const Ball& around) { return !is_hidden(scene, leaf, around); };
  const FunctionRef<bool(const Ball&)> wants = is_in_sight;
  scene.for_patches(leaf, {.ball = Ball{}, .wants = &wants}, [&](const Patch& patch) {
    if (!selection.has(patch.label.part) || !scene.is_steady(patch)) return;
    const Verdict verdict = trim(scene, selection, patch, features);
    if (verdict == Verdict::drop) return;
    if (is_large && verdict != Verdict::test_each) {
      return (verdict == Verdict::keep ? kept : flipped).push_back(patch.label.number);
    }
    features.push_back({static_cast<std::uint32_t>(patches_.size()), -1, verdict});
    patches_.push_back(patch);
  });
  add_triangles(scene, leaf, kept, Verdict::keep);
  add_triangles(scene, leaf, flipped, Verdict::keep_flipped);
}

bool TrimmedLeaves::add_untouched_mesh(const Scene& scene, const Selection& selection,
                                       std::uint32_t leaf) {
  if (!scene.is_steady(scene.box_of(leaf))) return false;
  Ball untouched;
  const Vicinity around{untouched, scene.box_of(leaf)};
  scene.for_leaves(around, [&](std::uint32_t other) {
    if (other != leaf)
      scene.for_patches(other, around, [&](const Patch&) { untouched.radius = -1; });
  });
  if (untouched.radius < 0) return false;

  Ball until_first;
  Verdict verdict = Verdict::drop;
  scene.for_patches(leaf, {until_first}, [&](const Patch& patch) {
    verdict = verdict_of_whole(scene, patch);
    until_first.radius = -1;
  });
  const kernel::Leaf& own = scene.program().leaves[leaf];
  const accel::Triangles& triangles = search_of(own).triangles();
  std::vector<std::uint32_t> chosen;
  for (std::uint32_t id = 0; id < triangles.faces.size() && verdict != Verdict::drop; ++id) {
    if (selection.has(own.parts[triangles.labels.part(id)])) chosen.push_back(id);
  }
  add_triangles(scene, leaf, chosen, verdict);
  return true;
}

void TrimmedLeaves::add_triangles(const Scene& scene, std::uint32_t leaf,
                                  std::span<const std::uint32_t> ids, Verdict verdict) {
  if (ids.empty()) return;
  const accel::TriangleSearch* search = &search_of(scene.program().leaves[leaf]);
  if (ids.size() < search->triangles().faces.size()) {
    search = searches_.emplace_back(std::make_unique<accel::TriangleSearch>(*search, ids)).get();
  }
  whole_triangles_.push_back({leaf, search, verdict});
}

void TrimmedLeaves::search_features(const Scene& scene, Nearest& nearest) const {
  const Ball& ball = nearest.ball();
  features_.search_from_nearest(
      ball.centre, [&](const math::Aabb& box) { return ball.meets(box); },
      [&](const Feature& feature) {
        const Patch& patch = patches_[feature.patch];
        if (feature.curve < 0) {
          nearest.offer_feet(scene, patch, feature.verdict);
        } else {
          nearest.offer_seam(patch, curves_[feature.curve], feature.verdict);
        }
      });
}

std::size_t TrimmedLeaves::bytes() const {
  std::size_t total = bytes_of(patches_) + bytes_of(curves_) + bytes_of(features_.items()) +
                      bytes_of(features_.nodes());
  for (const auto& search : searches_) total += search->bytes();
  return total;
}

}  // namespace headrace::brep
