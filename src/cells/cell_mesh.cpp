#include "cells/cell_mesh.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace headrace::cells {
namespace {

/// Consecutive cells or points of one of the meshes that are joined.
struct Span {
  const std::string* source;
  const Fields* fields;
  std::uint64_t first, count;
};

/// Absent unless all the spans have it. A span without ghost flags has no ghosts.
std::optional<StoredField> joined_field(const StoredField& model, std::span<const Span> spans) {
  StoredField whole{model.name, model.components};
  for (const Span& span : spans) {
    if (const StoredField* own = find_field(*span.fields, model.name)) {
      if (own->components != model.components) {
        fail("{}: the field {} has {} components, and has {} in another piece", *span.source,
             excerpt(model.name), own->components, model.components);
      }
      whole.values.append(own->values, span.first * own->components, span.count * own->components);
    } else if (model.name == ghost_field) {
      whole.values.append(Values::zeros(span.count * model.components), 0,
                          span.count * model.components);
    } else {
      return std::nullopt;
    }
  }
  return whole;
}

Fields joined_fields(std::vector<Span> spans) {
  std::erase_if(spans, [](const Span& span) { return span.count == 0; });
  Fields all;
  for (const Span& span : spans) {
    for (const StoredField& model : *span.fields) {
      const bool may_be_new = &span == spans.data() || model.name == ghost_field;
      if (!may_be_new || find_field(all, model.name) != nullptr) continue;
      if (auto field = joined_field(model, spans)) all.push_back(*std::move(field));
    }
  }
  return all;
}

}  // namespace

Field StoredField::described() const {
  return {name, values.type(), static_cast<std::int64_t>(values.size() / components),
          static_cast<std::int64_t>(components)};
}

Field StoredField::copy() const {
  Field field = described();
  field.data = values.copy(field.type);
  return field;
}

const StoredField* find_field(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &StoredField::name);
  return found == fields.end() ? nullptr : &*found;
}

std::uint64_t CellMesh::cell_count() const {
  std::uint64_t count = 0;
  for (const Block& block : blocks) count += block.size();
  return count;
}

std::vector<const Block*> CellMesh::numbered_blocks() const {
  std::vector<const Block*> order;
  order.reserve(blocks.size());
  for (const Block& block : blocks) order.push_back(&block);
  std::ranges::stable_sort(order, {}, &Block::first_cell);
  return order;
}

CellMesh joined(std::vector<CellMesh> meshes, Numbering numbering, std::string source) {
  CellMesh whole{.source = std::move(source)};
  std::vector<Span> point_spans;
  std::vector<std::pair<const CellMesh*, Block*>> order;
  for (CellMesh& mesh : meshes) {
    point_spans.push_back({&mesh.source, &mesh.point_data, 0, mesh.point_count()});
    for (Block& block : mesh.blocks) {
      block.first_point += whole.point_count();
      order.emplace_back(&mesh, &block);
    }
    whole.has_unread |= mesh.has_unread;
    whole.points.append(mesh.points, 0, mesh.points.size());
    for (const StoredField& field : mesh.field_data) {
      if (find_field(whole.field_data, field.name) == nullptr) whole.field_data.push_back(field);
    }
  }
  std::ranges::stable_sort(order, {}, [&](const auto& entry) {
    const auto& [mesh, block] = entry;
    return std::tuple(numbering == Numbering::by_section ? block->section : Section::cells, mesh,
                      block->first_cell);
  });
  std::vector<Span> cell_spans;
  std::uint64_t next = 0;
  for (const auto& [mesh, block] : order) {
    cell_spans.push_back({&mesh->source, &mesh->cell_data, block->first_cell, block->size()});
    block->first_cell = std::exchange(next, next + block->size());
  }
  if (std::max(next, whole.point_count()) > most_cells) {
    fail("{}: the pieces are together past the limit of {} cells or points", whole.source,
         most_cells);
  }
  whole.cell_data = joined_fields(std::move(cell_spans));
  whole.point_data = joined_fields(std::move(point_spans));
  for (CellMesh& mesh : meshes) std::ranges::move(mesh.blocks, std::back_inserter(whole.blocks));
  return whole;
}

CellMesh loaded(CellMesh mesh) {
  mesh.points = mesh.points.loaded();
  for (Block& block : mesh.blocks) {
    Polyhedra& faces = block.polyhedra;
    for (Values* values :
         {&block.ends, &block.nodes, &block.types, &faces.streams, &faces.stream_ends, &faces.faces,
          &faces.face_ends, &faces.points, &faces.point_ends}) {
      *values = values->loaded();
    }
  }
  for (Fields* fields : {&mesh.cell_data, &mesh.point_data, &mesh.field_data}) {
    for (StoredField& field : *fields) field.values = field.values.loaded();
  }
  return mesh;
}

}  // namespace headrace::cells
