#include "mesh/repair/copies.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parity_forest.hpp"
#include "mesh/arrays.hpp"
#include "mesh/edges.hpp"

namespace headrace::mesh {
namespace {

/// How often a face was listed.
struct Listing {
  Index copies = 0;
  /// The copies wound one way, less the copies wound the other.
  int net = 0;
  /// The part and the source face of the last copy.
  Index part = 0;
  std::int32_t source = 0;
};

/// Gives the first of each set of copies their listing and their lowest source face. The other
/// copies get an empty listing.
std::vector<Listing> count_listings(MeshArrays& mesh) {
  number_faces(mesh);
  // Copies have the same edge between their two lowest vertices, and the same opposite vertex.
  std::vector<Listing> listings(mesh.faces.size());
  std::vector<std::pair<Index, HalfEdge>> by_opposite;
  EdgeTable(mesh.faces, mesh.vertices.size()).for_each([&](const Edge& edge) {
    by_opposite.clear();
    for (const HalfEdge half : edge.halves) {
      if (half.opposite(mesh) > edge.high()) by_opposite.emplace_back(half.opposite(mesh), half);
    }
    std::sort(by_opposite.begin(), by_opposite.end());
    for (std::size_t i = 0, first = 0; i < by_opposite.size(); ++i) {
      if (by_opposite[i].first != by_opposite[first].first) first = i;
      const Index kept = by_opposite[first].second.face();
      const Index copy = by_opposite[i].second.face();
      // Compared without sign, -1 gives way to any known number.
      if (Index(mesh.source_faces[copy]) < Index(mesh.source_faces[kept])) {
        std::swap(mesh.source_faces[copy], mesh.source_faces[kept]);
      }
      Listing& listing = listings[kept];
      ++listing.copies;
      if (!mesh.face_parts.empty()) listing.part = mesh.face_parts[copy];
      listing.source = mesh.source_faces[copy];
      listing.net += by_opposite[i].second.ascends() ? 1 : -1;
    }
  });
  return listings;
}

enum class Fate : std::uint8_t { keep_one, drop_both, keep_both };

/// A component of doubled faces belongs to two solids if one copy of it would leave edges with an
/// odd number of faces. If the copies are wound against each other the solids touch; else they
/// overlap.
std::vector<Fate> judge_doubled_faces(const MeshArrays& mesh,
                                      const std::vector<Listing>& listings) {
  const auto is_doubled = [&](HalfEdge half) { return listings[half.face()].copies % 2 == 0; };
  const EdgeTable edges(mesh.faces, mesh.vertices.size());
  ParityForest components(mesh.faces.size());
  edges.for_each([&](const Edge& edge) {
    if (!std::ranges::all_of(edge.halves, is_doubled)) return;
    for (const HalfEdge half : edge.halves) components.join(half.face(), edge.halves[0].face());
  });

  // Each edge at which a component ends votes on whether the other faces close up without it.
  std::vector<std::int64_t> votes(mesh.faces.size());
  constexpr std::int64_t veto = -(std::int64_t{1} << 31);
  std::vector<Index> roots;
  edges.for_each([&](const Edge& edge) {
    roots.clear();
    // A tripled face here means that a whole solid is doubled, and a wall is the third copy.
    bool must_stay = edge.halves.size() == 1;
    for (const HalfEdge half : edge.halves) {
      if (is_doubled(half)) roots.push_back(components.find(half.face()).root);
      must_stay |= !is_doubled(half) && listings[half.face()].copies > 1;
    }
    const bool others_close = (edge.halves.size() - roots.size()) % 2 == 0;
    std::sort(roots.begin(), roots.end());
    for (auto first = roots.begin(); first != roots.end();) {
      const auto last = std::upper_bound(first, roots.end(), *first);
      if ((last - first) % 2 == 1) votes[*first] += must_stay ? veto : (others_close ? 1 : -1);
      first = last;
    }
  });
  std::vector<Fate> fates(votes.size(), Fate::drop_both);
  for (Index f = 0; f < votes.size(); ++f) {
    if (listings[f].net != 0) fates[components.find(f).root] = Fate::keep_both;
  }
  for (Index f = 0; f < votes.size(); ++f) {
    const Index root = components.find(f).root;
    fates[f] = votes[root] > 0 ? fates[root] : Fate::keep_one;
  }
  return fates;
}

}  // namespace

bool cut_copies_alike(MeshArrays& mesh, std::span<const PolygonFaces> polygons) {
  const auto faces_of = [&](std::size_t i) {
    return std::span(mesh.faces).subspan(polygons[i].first, polygons[i].count);
  };
  const auto normal_of = [&](std::size_t i) { return vector_area_of(mesh.vertices, faces_of(i)); };
  std::vector<std::pair<std::vector<Index>, std::size_t>> by_corners(polygons.size());
  for (std::size_t i = 0; i < polygons.size(); ++i) {
    tick("repairing", i, polygons.size());
    auto& [corners, number] = by_corners[i];
    for (const Face& face : faces_of(i)) corners.insert(corners.end(), face.begin(), face.end());
    std::sort(corners.begin(), corners.end());
    corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    number = i;
  }
  std::sort(by_corners.begin(), by_corners.end());

  bool found = false;
  for (std::size_t i = 1; i < by_corners.size(); ++i) {
    const std::size_t model = by_corners[i - 1].second;
    const std::size_t copy = by_corners[i].second;
    if (by_corners[i - 1].first != by_corners[i].first ||
        polygons[model].count != polygons[copy].count) {
      continue;
    }
    const bool opposed = dot(normal_of(model), normal_of(copy)) < 0;
    std::ranges::transform(faces_of(model), faces_of(copy).begin(),
                           [&](const Face& face) { return opposed ? reversed(face) : face; });
    found = true;
  }
  return found;
}

DroppedCopies drop_copies(MeshArrays& mesh) {
  std::vector<Listing> listings = count_listings(mesh);
  std::vector<bool> is_copy(listings.size());
  Index common = 0;
  for (std::size_t f = 0; f < listings.size(); ++f) {
    is_copy[f] = listings[f].copies == 0;
    common = std::gcd(common, listings[f].copies);
  }
  DroppedCopies dropped{.duplicates = drop_faces(mesh, is_copy)};
  std::erase_if(listings, [](const Listing& listing) { return listing.copies == 0; });
  // A factor common to all faces, as in a file that is double-sided throughout, shows no wall.
  for (Listing& listing : listings) listing.copies /= common;
  if (std::ranges::none_of(listings, [](const Listing& one) { return one.copies % 2 == 0; })) {
    return dropped;
  }

  const std::vector<Fate> fates = judge_doubled_faces(mesh, listings);
  std::vector<bool> walls(fates.size());
  dropped.two_sided.resize(mesh.vertices.size());
  for (std::size_t f = 0; f < fates.size(); ++f) {
    const Face face = mesh.faces[f];
    const bool both_ways = listings[f].net == 0;
    if (fates[f] == Fate::drop_both) {
      walls[f] = true;
    } else if (fates[f] == Fate::keep_both) {
      mesh.faces.push_back(both_ways ? reversed(face) : face);
      mesh.source_faces.push_back(listings[f].source);
      if (!mesh.face_parts.empty()) mesh.face_parts.push_back(listings[f].part);
      --dropped.duplicates;
    } else if (both_ways && listings[f].copies % 2 == 0) {
      for (const Index v : face) dropped.two_sided[v] = true;
    }
  }
  walls.resize(mesh.faces.size());
  const std::size_t wall_count = drop_faces(mesh, walls);
  dropped.buried = 2 * wall_count;
  dropped.duplicates -= wall_count;
  return dropped;
}

}  // namespace headrace::mesh
