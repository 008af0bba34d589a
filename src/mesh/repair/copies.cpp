#include "mesh/repair/copies.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "mesh/arrays.hpp"
#include "mesh/edges.hpp"
#include "mesh/groups.hpp"
#include "mesh/repair/survey.hpp"

namespace headrace::mesh {
namespace {

/// How often a face was listed.
struct Listing {
  Index copies = 0;
  /// The copies that are wound as the first is, less the others.
  int net = 0;
  /// The part and the source face of the last copy.
  Index part = 0;
  std::int32_t source = 0;
};

/// Gives the first of each set of copies their listing and their lowest source face. The other
/// copies get an empty listing.
std::vector<Listing> count_listings(MeshArrays& mesh, const EdgeTable& edges) {
  number_faces(mesh);
  // Copies have the same edge between their two lowest vertices, and the same opposite vertex.
  std::vector<Listing> listings(mesh.faces.size());
  std::vector<std::pair<Index, HalfEdge>> by_opposite;
  edges.for_each([&](const Edge& edge) {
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
      listing.net +=
          by_opposite[i].second.ascends() == by_opposite[first].second.ascends() ? 1 : -1;
    }
  });
  return listings;
}

/// Decides how many copies of each distinct face stay. None means that it is a pane.
class CopyCounter {
 public:
  CopyCounter(const MeshArrays& mesh, const EdgeTable& edges, std::span<const Listing> listings)
      : edges_(edges),
        listings_(listings),
        clusters_(mesh.faces.size()),
        of_root_(mesh.faces.size()) {
    std::vector<Index> unbalanced;
    edges.for_each([&](const Edge& edge) {
      std::int64_t balance = 0;
      edge.join_faces(clusters_);
      for (const HalfEdge half : edge.halves) {
        balance += half.ascends() ? listings[half.face()].net : -listings[half.face()].net;
      }
      if (balance != 0) unbalanced.push_back(edge.halves[0].face());
    });
    for (const Index f : unbalanced) cluster_of(f).is_watertight = false;
    for (Index f = 0; f < listings.size(); ++f) {
      Cluster& cluster = cluster_of(f);
      cluster.copies = std::gcd(cluster.copies, listings[f].copies);
      cluster.net = std::gcd(cluster.net, listings[f].net);
    }
  }

  /// Faces that are watertight as they are keep their winding number, so they stay watertight.
  bool keeps_net(Index face) { return cluster_of(face).is_watertight && cluster_of(face).net > 0; }

  std::vector<Index> counts() {
    std::vector<Index> counts = counts_by_vote();
    for (Index f = 0; f < counts.size(); ++f) {
      if (keeps_net(f)) counts[f] = std::abs(listings_[f].net) / cluster_of(f).net;
    }
    return counts;
  }

 private:
  /// Faces that are connected across any edges.
  struct Cluster {
    /// The factors that all the listings share, as in a part that is double-sided throughout.
    Index copies = 0;
    int net = 0;
    bool is_watertight = true;
  };

  Cluster& cluster_of(Index face) { return of_root_[clusters_.find(face).root]; }
  Index copies_of(HalfEdge half) {
    return listings_[half.face()].copies / cluster_of(half.face()).copies;
  }

  /// A component of doubled faces is apart from the others if one copy of it would leave edges with
  /// an odd number of faces. If its copies are wound against each other it is a pane; else two
  /// solids overlap there.
  std::vector<Index> counts_by_vote() {
    const auto is_doubled = [&](HalfEdge half) { return copies_of(half) % 2 == 0; };
    ParityForest components(listings_.size());
    edges_.for_each([&](const Edge& edge) {
      if (!std::ranges::all_of(edge.halves, is_doubled)) return;
      edge.join_faces(components);
    });
    std::vector<Index> counts(listings_.size());
    for (Index f = 0; f < counts.size(); ++f) {
      if (listings_[f].net != 0) counts[components.find(f).root] = 2;
    }

    // Each edge at which a component ends votes on whether the other faces close up without it.
    std::vector<std::int64_t> votes(counts.size());
    constexpr std::int64_t veto = -(std::int64_t{1} << 31);
    std::vector<Index> roots;
    edges_.for_each([&](const Edge& edge) {
      roots.clear();
      // A tripled face here means that a whole solid is doubled, and a wall is the third copy.
      bool must_stay = false;
      for (const HalfEdge half : edge.halves) {
        if (is_doubled(half)) roots.push_back(components.find(half.face()).root);
        must_stay |= !is_doubled(half) && copies_of(half) > 1;
      }
      if (edge.halves.size() == 1) {
        if (!roots.empty() && counts[roots[0]] == 2) votes[roots[0]] += veto;
        return;
      }
      if (roots.size() == edge.halves.size()) return;
      const bool others_close = (edge.halves.size() - roots.size()) % 2 == 0;
      std::sort(roots.begin(), roots.end());
      for (auto first = roots.begin(); first != roots.end();) {
        const auto last = std::upper_bound(first, roots.end(), *first);
        if ((last - first) % 2 == 1) votes[*first] += must_stay ? veto : (others_close ? 1 : -1);
        first = last;
      }
    });
    for (Index f = 0; f < counts.size(); ++f) {
      const Index root = components.find(f).root;
      counts[f] = votes[root] > 0 ? counts[root] : 1;
    }
    return counts;
  }

  const EdgeTable& edges_;
  std::span<const Listing> listings_;
  ParityForest clusters_;
  std::vector<Cluster> of_root_;
};

/// The panes that are listed before or after all the faces that hold them. Each side
/// of a wall between two solids would be listed with its own solid.
std::vector<Index> bulkheads(const MeshArrays& mesh, const EdgeTable& edges,
                             std::span<const Listing> listings, std::span<const Index> counts,
                             ParityForest& panes) {
  struct Range {
    void add(std::int32_t number) { *this = {std::min(first, number), std::max(last, number)}; }
    std::int32_t first = INT32_MAX, last = -1;
  };
  std::map<Index, std::pair<Range, Range>> own_and_held_by;
  edges.for_each([&](const Edge& edge) {
    for (const HalfEdge half : edge.halves) {
      if (counts[half.face()] > 0) continue;
      auto& [own, held_by] = own_and_held_by[panes.find(half.face()).root];
      own.add(mesh.source_faces[half.face()]);
      own.add(listings[half.face()].source);
      for (const HalfEdge other : edge.halves) {
        if (counts[other.face()] > 0) held_by.add(mesh.source_faces[other.face()]);
      }
    }
  });
  std::vector<Index> found;
  for (const auto& [pane, ranges] : own_and_held_by) {
    const auto& [own, held_by] = ranges;
    if (own.last < held_by.first || own.first > held_by.last) found.push_back(pane);
  }
  return found;
}

/// Detaches the faces that have a count of 0, and gives the sides of every vertex.
std::vector<Sides> detach_panes(MeshArrays& mesh, const EdgeTable& edges,
                                std::span<const Listing> listings, std::span<const Index> counts,
                                CopyCounter& counter) {
  ParityForest panes(counts.size());
  std::vector<Index> at_free_edges;
  edges.for_each([&](const Edge& edge) {
    if (std::ranges::any_of(edge.halves, [&](HalfEdge h) { return counts[h.face()] > 0; })) return;
    edge.join_faces(panes);
    if (edge.halves.size() == 1) at_free_edges.push_back(edge.halves[0].face());
  });
  std::vector<Sides> of_pane(counts.size(), Sides::wall);
  for (const Index f : at_free_edges) of_pane[panes.find(f).root] = Sides::pane;
  for (const Index pane : bulkheads(mesh, edges, listings, counts, panes)) {
    if (!counter.keeps_net(pane)) of_pane[pane] = Sides::pane;
  }

  std::vector<Index> pane_of = roots_of(panes, counts.size());
  for (Index f = 0; f < counts.size(); ++f) {
    if (counts[f] > 0) pane_of[f] = no_index;
  }
  detach(mesh, pane_of);
  std::vector<Sides> sides(mesh.vertices.size());
  for (Index f = 0; f < counts.size(); ++f) {
    if (counts[f] > 1 || listings[f].net != 0) continue;
    for (const Index v : mesh.faces[f])
      sides[v] = counts[f] == 0 ? of_pane[pane_of[f]] : Sides::two;
  }
  return sides;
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

std::vector<Sides> drop_copies(MeshArrays& mesh, const EdgeTable& given_edges) {
  const std::size_t given = mesh.faces.size();
  std::vector<Listing> listings = count_listings(mesh, given_edges);
  std::vector<bool> is_copy(given);
  for (std::size_t f = 0; f < given; ++f) is_copy[f] = listings[f].copies == 0;
  if (drop_faces(mesh, is_copy) == 0) return {};
  std::erase_if(listings, [](const Listing& listing) { return listing.copies == 0; });

  const EdgeTable edges(mesh.faces, mesh.vertices.size());
  CopyCounter counter(mesh, edges, listings);
  const std::vector<Index> counts = counter.counts();
  std::vector<Sides> sides = detach_panes(mesh, edges, listings, counts, counter);
  for (Index f = 0; f < counts.size(); ++f) {
    if (listings[f].net < 0 && counter.keeps_net(f)) mesh.faces[f] = reversed(mesh.faces[f]);
    for (Index copy = 1; copy < counts[f]; ++copy) {
      const Index added = append_copy(mesh, f);
      if (listings[f].net == 0) mesh.faces[added] = reversed(mesh.faces[f]);
      mesh.source_faces[added] = listings[f].source;
      if (!mesh.face_parts.empty()) mesh.face_parts[added] = listings[f].part;
    }
  }
  return sides;
}

std::vector<bool> opposed_pairs(std::span<const Face> faces, std::span<const Index> chosen) {
  struct Entry {
    Face corners;
    bool is_reversed;
    Index face;
  };
  // Nearly all faces have vertices that no other has, which a hash shows faster than sorting does.
  std::vector<std::uint8_t> counts(std::bit_ceil(8 * chosen.size() + 1));
  const auto count_of = [&](Index f) -> std::uint8_t& {
    const auto [low, high] = std::ranges::minmax(faces[f]);
    return counts[(hash_of_edge(low, high) + faces[f][0] + faces[f][1] + faces[f][2]) &
                  (counts.size() - 1)];
  };
  for (const Index f : chosen) count_of(f) = count_of(f) == 0 ? 1 : 2;
  std::vector<Entry> entries;
  for (const Index f : chosen) {
    if (count_of(f) == 1) continue;
    Face corners = faces[f];
    std::ranges::rotate(corners, std::ranges::min_element(corners));
    const bool is_reversed = corners[1] > corners[2];
    entries.push_back({is_reversed ? reversed(corners) : corners, is_reversed, f});
  }
  std::ranges::sort(entries, {}, [](const Entry& one) {
    return std::tuple(one.corners[0], one.corners[1], one.corners[2], one.is_reversed, one.face);
  });
  std::vector<bool> is_paired(faces.size());
  for (auto first = entries.begin(); first != entries.end();) {
    const auto last = std::find_if(first, entries.end(),
                                   [&](const Entry& one) { return one.corners != first->corners; });
    const auto middle = std::find_if(first, last, [](const Entry& one) { return one.is_reversed; });
    for (auto a = first, b = middle; a != middle && b != last; ++a, ++b) {
      is_paired[a->face] = is_paired[b->face] = true;
    }
    first = last;
  }
  return is_paired;
}

}  // namespace headrace::mesh
