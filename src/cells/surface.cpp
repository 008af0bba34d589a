#include "cells/surface.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "base/key.hpp"
#include "cells/measure.hpp"

namespace headrace::cells {
namespace {

/// 128 bits, so that no two faces of any mesh will share them by chance.
using FaceKey = std::pair<std::uint64_t, std::uint64_t>;

struct FaceHash {
  std::size_t operator()(const FaceKey& key) const noexcept { return key.first; }
};

/// A hash of the places of a face's nodes, in any order. Absent if the face has collapsed to a
/// line.
std::optional<FaceKey> key_of(const Cell& face, const Points& points) {
  FaceKey key{};
  std::size_t places = 0;
  Vec3d last = points[face.nodes.back()];
  for (const std::uint32_t node : face.nodes) {
    const Vec3d at = points[node];
    if (at.x == last.x && at.y == last.y && at.z == last.z) continue;
    last = at;
    const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(x + 0.0); };
    const Key place(Key(Key(bits(at.x)).bits() ^ bits(at.y)).bits() ^ bits(at.z));
    key.first += place.bits();
    key.second += Key(place.bits()).bits();
    ++places;
  }
  return places >= 3 ? std::optional(key) : std::nullopt;
}

/// Finds which faces of solids, and which 2-D cells, make the surface.
class FaceMatcher {
 public:
  FaceMatcher(const CellMesh& mesh, const Points& points) : points_(points) {
    for_each_cell(mesh, 2, [&](const Run& run, std::size_t i) {
      if (const auto key = key_of(run[i], points)) flat_[*key].part = &run.block().part;
    });
    std::unordered_map<FaceKey, Owner, FaceHash> unpaired;
    FaceLister faces;
    for_each_cell(mesh, 3, [&](const Run& run, std::size_t i) {
      std::uint32_t number = 0;
      for (const Cell& face : faces(run[i])) {
        const Owner owner{run.number(i), number++};
        const auto key = key_of(face, points);
        if (!key) continue;
        if (const auto flat = flat_.find(*key); flat != flat_.end()) {
          if (*flat->second.part != run.block().part) continue;
          flat->second.is_label = true;
        }
        if (const auto [entry, is_new] = unpaired.try_emplace(*key, owner); !is_new)
          unpaired.erase(entry);
      }
    });
    for (const auto& [key, owner] : unpaired) outer_.push_back(owner);
    std::ranges::sort(outer_);
  }

  /// The cell's number, and the face's number within it.
  using Owner = std::pair<std::uint64_t, std::uint32_t>;

  auto outer_faces(std::uint64_t cell) const {
    return std::ranges::equal_range(outer_, cell, {}, &Owner::first);
  }

  bool is_label(const Cell& flat) const {
    const auto key = key_of(flat, points_);
    return key && flat_.at(*key).is_label;
  }

 private:
  struct Flat {
    const std::string* part = nullptr;
    bool is_label = false;
  };

  template <class Visit>
  static void for_each_cell(const CellMesh& mesh, int dimension, const Visit& visit) {
    for_each_run(mesh, "matching faces", [&](const Run& run) {
      for (std::size_t i = 0; i < run.size(); ++i) {
        if (run[i].type->dimension != dimension || run.is_ghost(i)) continue;
        run.require_known(i);
        visit(run, i);
      }
    });
  }

  const Points& points_;
  std::unordered_map<FaceKey, Flat, FaceHash> flat_;
  std::vector<Owner> outer_;
};

/// The same face, looking the other way.
Cell turned(const Cell& face, std::vector<std::uint32_t>& nodes) {
  nodes.assign(face.nodes.begin(), face.nodes.end());
  if (is_polygon(face)) {
    std::ranges::reverse(nodes);
    return {face.type, nodes};
  }
  // A mirror that swaps the first two corners maps every patch onto itself.
  const std::string_view rim = face.type->rim;
  for (std::size_t i = 0; i < rim.size(); ++i) {
    nodes[rim[i] - 'a'] = face.nodes[rim[(rim.size() + 2 - i) % rim.size()] - 'a'];
  }
  return {face.type, nodes};
}

}  // namespace

void for_each_surface_cell(const CellMesh& mesh, const Points& points,
                           FunctionRef<void(const Run&, std::size_t, const Cell&)> visit) {
  std::optional<FaceMatcher> matcher;
  if (dimension_of(mesh) == 3) matcher.emplace(mesh, points);
  Measurer measure(points);
  FaceLister list_faces;
  std::vector<std::uint32_t> scratch;
  for_each_run(mesh, "reading", [&](const Run& run) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      const Cell& cell = run[i];
      if (cell.type->dimension < 2 || run.is_ghost(i)) continue;
      run.require_known(i);
      if (cell.type->dimension == 2) {
        if (!matcher || !matcher->is_label(cell)) visit(run, i, cell);
      } else if (const auto outer = matcher->outer_faces(run.number(i)); !outer.empty()) {
        const bool is_inside_out = measure(cell).is_inside_out;
        const std::span<const Cell> faces = list_faces(cell);
        for (const auto& [number, face] : outer)
          visit(run, i, is_inside_out ? turned(faces[face], scratch) : faces[face]);
      }
    }
  });
}

}  // namespace headrace::cells
