// A VTK file's surface, as a triangle mesh.

#include "cells/surface.hpp"

#include <map>

#include <fmt/ranges.h>

#include "cells/topology.hpp"
#include "readers/formats.hpp"
#include "readers/vtk/dataset.hpp"

namespace headrace::readers {
namespace {

/// Each dataset of a multiblock file is a part. It takes its own name, unless a dataset elsewhere
/// has that name too. Then the names of its blocks come first.
cells::CellMesh read_parts(const std::vector<vtk::Leaf>& leaves, const std::string& source) {
  std::map<std::string, std::set<std::vector<std::string>>> paths;
  for (const vtk::Leaf& leaf : leaves) {
    if (!leaf.path.empty()) paths[leaf.path.back()].insert(leaf.path);
  }
  std::vector<cells::CellMesh> meshes;
  for (const auto& [path, read] : leaves) {
    for (cells::Block& block : meshes.emplace_back(read()).blocks) {
      if (path.empty()) break;
      block.part =
          paths[path.back()].size() == 1 ? path.back() : fmt::to_string(fmt::join(path, "."));
    }
  }
  return joined(std::move(meshes), cells::Numbering::by_mesh, source);
}

void add_surface(Input& input, Builder& builder, const cells::CellMesh& whole) {
  const cells::Points points(whole.points);
  builder.expect(whole.point_count(), 0);
  for (std::size_t i = 0; i < whole.point_count(); ++i) {
    mesh::tick("reading", i, whole.point_count());
    const Point point{points[i].x, points[i].y, points[i].z};
    if (!mesh::in_range(point)) input.point_at(fmt::format("point {}", i));
    builder.add_vertex(point);
  }
  input.point_at(fmt::format("byte {}", input.offset()));

  std::vector<Index> outline;
  const cells::Block* block = nullptr;
  cells::for_each_surface_cell(
      whole, points, [&](const cells::Run& run, std::size_t i, const cells::Cell& face) {
        if (block != &run.block()) builder.begin_part(run.block().part);
        block = &run.block();
        builder.continue_from(run.number(i));
        if (is_polygon(face)) return builder.add_polygon(outline_of(face, outline));
        if (face.type->form == cells::Form::strip) return builder.add_strip(face.nodes);
        const std::size_t first = builder.face_count();
        for_each_triangle(face,
                          [&](Index a, Index b, Index c) { builder.add_triangle(Face{a, b, c}); });
        builder.end_face(first);
      });
  builder.continue_from(whole.cell_count());
}

}  // namespace

void read_vtk(Input& input, Builder& builder, const std::filesystem::path& folder) {
  const vtk::ReadOptions options{
      .is_shape_only = true, .on_doubt = [&](const std::string& sign, bool is_weak) {
        is_weak ? builder.suspect(sign) : builder.warn(sign + ", so it may have been cut short");
      }};
  add_surface(input, builder,
              read_parts(leaves_of(vtk::document_of(input, folder), options), input.source()));
}

}  // namespace headrace::readers
