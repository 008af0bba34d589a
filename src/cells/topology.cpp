#include "cells/topology.hpp"

#include <algorithm>

#include "base/key.hpp"
#include "base/parity_forest.hpp"

namespace headrace::cells {
namespace {

/// Whether each edge is run as often one way as the other. A sum of hashes tells, with no table.
bool are_wound_alike(std::span<const Cell> faces) {
  std::uint64_t sum = 0;
  for (const Cell& face : faces) {
    for (std::size_t i = 0, before = face.nodes.size() - 1; i < face.nodes.size(); before = i++) {
      const std::uint64_t a = face.nodes[before], b = face.nodes[i];
      const std::uint64_t hash = Key(std::min(a, b) << 32 | std::max(a, b)).bits();
      sum += hash * (std::uint64_t{a < b} - std::uint64_t{b < a});
    }
  }
  return sum == 0;
}

}  // namespace

std::span<const Cell> FaceLister::operator()(const Cell& solid) {
  faces_.clear();
  if (solid.type->form == Form::polyhedron) {
    nodes_.assign(solid.faces.begin(), solid.faces.end());
    const CellType* const polygon = find_type(type_id::polygon, 0);
    for (Nodes rest = nodes_; !rest.empty(); rest = rest.subspan(1 + rest[0])) {
      if (rest[0] > 0) faces_.push_back({polygon, rest.subspan(1, rest[0])});
    }
    if (!are_wound_alike(faces_)) wind_alike();
    return faces_;
  }
  nodes_.resize(solid.type->parts.size());
  std::uint32_t* next = nodes_.data();
  for_each_word(solid.type->parts, [&](std::string_view word) {
    faces_.push_back({&face_type(*solid.type, faces_.size(), word.size()), {next, word.size()}});
    for (const char letter : word) *next++ = solid.nodes[letter - 'a'];
  });
  return faces_;
}

/// Two faces that alone share an edge must run it in opposite ways.
void FaceLister::wind_alike() {
  struct Side {
    std::uint64_t edge;
    std::uint32_t face;
    bool rises;
  };
  std::vector<Side> sides;
  for (std::uint32_t f = 0; f < faces_.size(); ++f) {
    for_each_edge(faces_[f], [&](std::uint64_t a, std::uint64_t b) {
      if (a != b) sides.push_back({std::min(a, b) << 32 | std::max(a, b), f, a < b});
    });
  }
  std::ranges::stable_sort(sides, {}, &Side::edge);
  ParityForest forest(faces_.size());
  for (std::size_t i = 0, end = 0; i < sides.size(); i = end) {
    while (end < sides.size() && sides[end].edge == sides[i].edge) ++end;
    if (end == i + 2)
      forest.join(sides[i].face, sides[i + 1].face, sides[i].rises == sides[i + 1].rises);
  }
  // In each connected set the fewer faces are turned, so that sets which only hanging nodes keep
  // apart stay as they were given.
  std::vector<int> votes(faces_.size());
  for (std::uint32_t f = 0; f < faces_.size(); ++f) {
    const auto [root, is_odd] = forest.find(f);
    votes[root] += is_odd ? 1 : -1;
  }
  for (std::uint32_t f = 0; f < faces_.size(); ++f) {
    const auto [root, is_odd] = forest.find(f);
    if (is_odd == (votes[root] > 0)) continue;
    const auto begin = nodes_.begin() + (faces_[f].nodes.data() - nodes_.data());
    std::reverse(begin, begin + std::ssize(faces_[f].nodes));
  }
}

Nodes outline_of(const Cell& polygon, std::vector<std::uint32_t>& scratch) {
  if (polygon.type->form == Form::polygon) return polygon.nodes;
  const std::size_t corners = polygon.nodes.size() / 2;
  scratch.resize(2 * corners);
  for (std::size_t i = 0; i < scratch.size(); ++i)
    scratch[i] = polygon.nodes[i / 2 + i % 2 * corners];
  return scratch;
}

void for_each_edge(const Cell& cell, FunctionRef<void(std::uint32_t, std::uint32_t)> visit) {
  const Form form = cell.type->form;
  std::vector<std::uint32_t> scratch;
  const Nodes nodes = is_polygon(cell) ? outline_of(cell, scratch) : cell.nodes;
  const std::size_t count = nodes.size();
  if (form == Form::patch) {
    const std::string_view rim = cell.type->rim;
    for (std::size_t i = 0; i < rim.size(); ++i)
      visit(nodes[rim[i] - 'a'], nodes[rim[(i + 1) % rim.size()] - 'a']);
  } else if (form == Form::curve) {
    for (std::size_t i = 1; i < count; ++i)
      visit(nodes[i == 1 ? 0 : i], nodes[i + 1 == count ? 1 : i + 1]);
  } else if (form != Form::vertices) {
    for (std::size_t i = 1; i < count; ++i) visit(nodes[i - 1], nodes[i]);
    for (std::size_t i = 2; i < count && form == Form::strip; ++i) visit(nodes[i - 2], nodes[i]);
    if (is_polygon(cell) && count > 2) visit(nodes.back(), nodes.front());
  }
}

}  // namespace headrace::cells
