#include "cells/edges.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "cells/ghosts.hpp"
#include "cells/topology.hpp"

namespace headrace::cells {
namespace {

/// Visits each edge of each cell, from its lower point to its higher.
template <class Visit>
void for_each_cell_edge(const CellMesh& mesh, Nodes owners, const Visit& visit) {
  FaceLister faces;
  const auto ordered = [&](std::uint32_t a, std::uint32_t b) {
    const auto [low, high] = std::minmax(owners[a], owners[b]);
    if (low != high) visit(low, high);
  };
  for_each_run(mesh, "finding edges", [&](const Run& run) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      if (run.is_ghost(i)) continue;
      run.require_known(i);
      for (const Cell& flat : run[i].type->dimension == 3 ? faces(run[i]) : std::span(&run[i], 1)) {
        for_each_edge(flat, ordered);
      }
    }
  });
}

}  // namespace

Array edges_of(const CellMesh& mesh) {
  // A counting sort by the lower point, in which `ends[p]` moves from the start of p's list to its
  // end.
  const std::size_t points = mesh.point_count();
  std::vector<std::uint32_t> owners(points);
  std::iota(owners.begin(), owners.end(), 0);
  for (const auto [ghost, owner] : ghost_points(mesh)) owners[ghost] = owner;
  std::vector<std::size_t> starts(points + 1);
  for_each_cell_edge(mesh, owners, [&](std::uint32_t low, std::uint32_t) { ++starts[low + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::size_t> ends = starts;
  Buffer<std::uint32_t> higher(starts.back());
  for_each_cell_edge(mesh, owners,
                     [&](std::uint32_t low, std::uint32_t high) { higher[ends[low]++] = high; });
  parallel_ranges("finding edges", points, 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t p = begin; p < end; ++p) {
      std::sort(higher.data() + starts[p], higher.data() + ends[p]);
      ends[p] = std::unique(higher.data() + starts[p], higher.data() + ends[p]) - higher.data();
    }
  });

  const auto both_ways = [&](const auto& visit) {
    for (std::size_t low = 0; low < points; ++low) {
      for (std::size_t k = starts[low]; k < ends[low]; ++k) {
        visit(low, higher[k]);
        visit(higher[k], low);
      }
    }
  };
  std::vector<std::int64_t> next(points + 1);
  both_ways([&](std::size_t from, std::size_t) { ++next[from + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  const std::int64_t count = next.back();
  const Array edges(DType::int64, {2, count});
  const std::span<std::int64_t> out = edges.values<std::int64_t>();
  both_ways([&](std::size_t from, std::size_t to) {
    out[next[from]] = static_cast<std::int64_t>(from);
    out[count + next[from]++] = static_cast<std::int64_t>(to);
  });
  return edges;
}

}  // namespace headrace::cells
