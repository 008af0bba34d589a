#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "mesh/union/solids.hpp"

namespace headrace::mesh {

/// A tree of boxes over the faces of solids, for finding those that may meet a face.
class FaceTree {
 public:
  /// `mesh` and `solids` must outlive the tree.
  FaceTree(const Mesh& mesh, const Solids& solids) : mesh_(mesh), solids_(solids) {
    for (Index f = 0; f < mesh.faces().size(); ++f) {
      if (solids.of_face[f] != no_index) entries_.push_back({box_of_face(f), f});
    }
    build(0, 0, entries_.size());
  }

  /// Calls `visit(Index)` for the other faces whose boxes come within `reach` of the box of `face`.
  /// Those of its own solid are left out, unless that is compound.
  template <class Visit>
  void for_each_near(Index face, double reach, const Visit& visit) const {
    const Index own = solids_.of_face[face];
    const Box region = box_of_face(face).grown(reach);
    const auto may_meet = [&, is_compound = solids_.is_compound[own]](const Box& box, Index solid) {
      return (is_compound || solid != own) && box.meets(region);
    };
    search(0, 0, entries_.size(), may_meet, [&](Index other) {
      if (other != face) visit(other);
    });
  }

 private:
  static constexpr std::size_t leaf_size = 8;

  struct Entry {
    Box box;
    Index face;
  };
  struct Node {
    Box box{};
    /// The solid of all its faces, or no_index.
    Index solid = no_index;
  };

  Box box_of_face(Index face) const {
    Box box;
    for (const Index v : mesh_.faces()[face]) box.add(to_vec3(mesh_.vertices()[v]));
    return box;
  }

  void build(std::size_t place, std::size_t begin, std::size_t end) {
    if (end - begin > 32768) report_progress("joining shells", 0);
    Node node{.solid = solids_.of_face[entries_[begin].face]};
    Box centres;
    for (std::size_t i = begin; i < end; ++i) {
      node.box.add(entries_[i].box.low);
      node.box.add(entries_[i].box.high);
      centres.add(entries_[i].box.centre());
      if (solids_.of_face[entries_[i].face] != node.solid) node.solid = no_index;
    }
    if (nodes_.size() <= place) nodes_.resize(place + 1);
    nodes_[place] = node;
    if (end - begin <= leaf_size) return;
    const std::size_t middle = (begin + end) / 2;
    std::nth_element(entries_.data() + begin, entries_.data() + middle, entries_.data() + end,
                     [axis = centres.longest_axis()](const Entry& a, const Entry& b) {
                       return a.box.low[axis] + a.box.high[axis] <
                              b.box.low[axis] + b.box.high[axis];
                     });
    build(2 * place + 1, begin, middle);
    build(2 * place + 2, middle, end);
  }

  template <class MayMeet, class Visit>
  void search(std::size_t place, std::size_t begin, std::size_t end, const MayMeet& may_meet,
              const Visit& visit) const {
    if (!may_meet(nodes_[place].box, nodes_[place].solid)) return;
    if (end - begin <= leaf_size) {
      for (std::size_t i = begin; i < end; ++i) {
        if (may_meet(entries_[i].box, solids_.of_face[entries_[i].face])) visit(entries_[i].face);
      }
      return;
    }
    const std::size_t middle = (begin + end) / 2;
    search(2 * place + 1, begin, middle, may_meet, visit);
    search(2 * place + 2, middle, end, may_meet, visit);
  }

  const Mesh& mesh_;
  const Solids& solids_;
  std::vector<Entry> entries_;
  std::vector<Node> nodes_;
};

}  // namespace headrace::mesh
