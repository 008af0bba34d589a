#include "cpu/face_states.hpp"

#include <algorithm>
#include <optional>

#include "cpu/columns.hpp"
#include "mesh/index/pieces.hpp"

namespace headrace::cpu {
namespace {

std::vector<bool> near_other_pieces(const Mesh& mesh, const mesh::CellGrid& grid) {
  constexpr std::uint32_t nobody = ~0U;
  constexpr std::uint32_t several = nobody - 1;
  mesh::Pieces pieces(mesh.vertices().size());
  for (const Face& face : mesh.faces()) pieces.join(face);

  std::vector<std::uint32_t> owners(grid.size(), nobody);
  std::vector<std::uint32_t> cells;
  for (const Face& face : mesh.faces()) {
    const std::uint32_t piece = pieces.root(face[0]);
    grid.find_cells(mesh::triangle_of(mesh.vertices(), face), cells);
    for (const std::uint32_t cell : cells) {
      owners[cell] = owners[cell] == nobody || owners[cell] == piece ? piece : several;
    }
  }
  std::vector<bool> near;
  near.reserve(mesh.faces().size());
  for (const Face& face : mesh.faces()) {
    grid.find_cells(mesh::triangle_of(mesh.vertices(), face), cells);
    near.push_back(std::ranges::any_of(cells, [&](auto cell) { return owners[cell] == several; }));
  }
  return near;
}

}  // namespace

std::vector<FaceState> face_states(const Mesh& mesh, const InsideTest& inside, double tolerance) {
  const auto faces = mesh.faces();
  const std::vector<bool> contested = near_other_pieces(mesh, inside.grid());

  // The other faces form sheets that no shell cuts, so one face speaks for each: its largest, as
  // a sliver's normal may be noise.
  mesh::Pieces sheets(mesh.vertices().size());
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (!contested[i]) sheets.join(faces[i]);
  }
  const auto triangle = [&](std::size_t i) { return mesh::triangle_of(mesh.vertices(), faces[i]); };
  const auto size_of_face = [&](std::size_t i) { return length(mesh::area_vector(triangle(i))); };
  std::vector<std::optional<std::uint32_t>> speakers(mesh.vertices().size());
  for (std::uint32_t i = 0; i < faces.size(); ++i) {
    auto& speaker = speakers[sheets.root(faces[i][0])];
    if (!contested[i] && (!speaker || size_of_face(i) > size_of_face(*speaker))) speaker = i;
  }

  std::vector<FaceState> states(faces.size(), FaceState::contested);
  Columns probe(7, 1);
  for (const auto& speaker : speakers) {
    if (!speaker) continue;
    const mesh::Triangle t = triangle(*speaker);
    set_row(probe.triple(0), 0, mesh::centroid(t));
    set_row(probe.triple(3), 0, unit_normal(t[1] - t[0], t[2] - t[0]));
    inside.exposure(1, probe.triple(0), probe.triple(3), tolerance, probe[6]);
    states[*speaker] = probe[6][0] > 0 ? FaceState::exposed : FaceState::buried;
  }
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (!contested[i]) states[i] = states[*speakers[sheets.root(faces[i][0])]];
  }
  if (std::ranges::count(states, FaceState::exposed) == std::ssize(states)) return {};
  return states;
}

}  // namespace headrace::cpu
