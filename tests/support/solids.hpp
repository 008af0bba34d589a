#pragma once

#include <cmath>
#include <numbers>
#include <utility>

#include "headrace/mesh.hpp"

// Closed meshes for tests, wound outward.

namespace headrace::test {

/// Its parts are x_min, x_max, y_min and so on.
inline MeshArrays box_mesh(const Point& low = {0, 0, 0}, const Point& high = {1, 1, 1}) {
  MeshArrays mesh{.parts = {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"}};
  for (int i = 0; i < 8; ++i) {
    mesh.vertices.push_back({(i & 1) != 0 ? high[0] : low[0], (i & 2) != 0 ? high[1] : low[1],
                             (i & 4) != 0 ? high[2] : low[2]});
  }
  const std::uint32_t quads[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                     {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  for (std::uint32_t side = 0; side < 6; ++side) {
    const auto* q = quads[side];
    mesh.faces.insert(mesh.faces.end(), {{q[0], q[1], q[2]}, {q[0], q[2], q[3]}});
    mesh.face_parts.insert(mesh.face_parts.end(), 2, side);
  }
  return mesh;
}

/// A torus of radius 1 whose tube, of radius 0.4, is rippled by `bumps`.
inline MeshArrays torus_mesh(std::uint32_t rings, std::uint32_t sides, double bumps = 0) {
  MeshArrays mesh;
  const auto at = [&](std::uint32_t i, std::uint32_t j) { return i % rings * sides + j % sides; };
  for (std::uint32_t i = 0; i < rings; ++i) {
    for (std::uint32_t j = 0; j < sides; ++j) {
      const double u = 2 * std::numbers::pi * i / rings;
      const double v = 2 * std::numbers::pi * j / sides;
      const double tube = 0.4 + bumps * std::sin(7 * u) * std::cos(5 * v);
      const double reach = 1 + tube * std::cos(v);
      mesh.vertices.push_back({reach * std::cos(u), reach * std::sin(u), tube * std::sin(v)});
      mesh.faces.push_back({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
      mesh.faces.push_back({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
    }
  }
  return mesh;
}

/// Two cones on a star with `spikes` points: long slivers, knife edges and crowded corners.
inline MeshArrays star_mesh(std::uint32_t spikes) {
  MeshArrays mesh{.vertices = {{0, 0, 0.5}, {0, 0, -2}}};
  for (std::uint32_t i = 0; i < 2 * spikes; ++i) {
    const double angle = std::numbers::pi * i / spikes;
    const double radius = i % 2 == 0 ? 1 : 0.25;
    mesh.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle), 0});
    const std::uint32_t next = 2 + (i + 1) % (2 * spikes);
    mesh.faces.insert(mesh.faces.end(), {{0, 2 + i, next}, {1, next, 2 + i}});
  }
  return mesh;
}

inline MeshArrays placed(MeshArrays mesh, double scale, const Point& offset) {
  for (Point& vertex : mesh.vertices) {
    for (int axis = 0; axis < 3; ++axis) vertex[axis] = vertex[axis] * scale + offset[axis];
  }
  return mesh;
}

inline MeshArrays joined(const MeshArrays& a, const MeshArrays& b) {
  MeshArrays mesh{.vertices = a.vertices, .faces = a.faces};
  const auto shift = static_cast<std::uint32_t>(a.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), b.vertices.begin(), b.vertices.end());
  for (const Face& f : b.faces) mesh.faces.push_back({f[0] + shift, f[1] + shift, f[2] + shift});
  return mesh;
}

inline MeshArrays flipped(MeshArrays mesh, std::size_t every = 1) {
  for (std::size_t f = 0; f < mesh.faces.size(); f += every) {
    std::swap(mesh.faces[f][0], mesh.faces[f][1]);
  }
  return mesh;
}

/// The same box, with its sides cut along their other diagonals.
inline MeshArrays recut(MeshArrays box) {
  for (std::size_t f = 0; f < box.faces.size(); f += 2) {
    box.faces[f][2] = box.faces[f + 1][2];
    box.faces[f + 1][0] = box.faces[f][1];
  }
  return box;
}

}  // namespace headrace::test
