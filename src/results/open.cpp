#include "results/open.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/ranges.h>
#include <fnmatch.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cells/run.hpp"
#include "readers/vtk/dataset.hpp"

namespace headrace::results {
namespace {

namespace vtk = readers::vtk;
using cells::CellMesh;
using cells::Fields;

std::string path_text(std::span<const std::string> names) {
  return fmt::to_string(fmt::join(names, "/"));
}

/// Whether any run of the leaf's names fits: "inlet", "boundary" and "boundary/in*" may all do.
bool is_chosen(const vtk::Leaf& leaf, const std::string& pattern) {
  for (std::size_t first = 0; first < leaf.path.size(); ++first) {
    for (std::size_t count = 1; first + count <= leaf.path.size(); ++count) {
      const std::string text = path_text(std::span(leaf.path).subspan(first, count));
      if (text == pattern || ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0) return true;
    }
  }
  return pattern.empty();
}

std::string listed(const std::vector<std::string>& names) {
  return names.empty() ? "none" : printable(fmt::to_string(fmt::join(names, ", ")));
}

std::string listed(const Fields& fields) {
  std::vector<std::string> names;
  for (const cells::StoredField& field : fields) names.push_back(field.name);
  return listed(names);
}

bool is_chosen(const ResultOptions& options, const std::string& name) {
  return !options.fields || std::ranges::count(*options.fields, name, &FieldChoice::stored) > 0;
}

void require_fields(const CellMesh& mesh, const ResultOptions& options, std::optional<At> at) {
  for (const FieldChoice& choice : options.fields.value_or(std::vector<FieldChoice>())) {
    const bool of_cells = find_field(mesh.cell_data, choice.stored) != nullptr;
    const bool of_points = find_field(mesh.point_data, choice.stored) != nullptr;
    if ((of_cells && at != At::points) || (of_points && at != At::cells) ||
        find_field(mesh.field_data, choice.stored) != nullptr) {
      continue;
    }
    fail("{}: there is no field {}{}. Its cells have: {}. Its points have: {}. Its field data: {}",
         mesh.source, excerpt(choice.stored), at ? fmt::format(" at {}", name_of(*at)) : "",
         listed(mesh.cell_data), listed(mesh.point_data), listed(mesh.field_data));
  }
}

/// Those that were read, under their new names.
Fields renamed(const Fields& fields, const ResultOptions& options) {
  Fields kept;
  for (const cells::StoredField& field : fields) {
    if (field.components == 0) continue;
    const bool stays =
        !options.fields || !is_chosen(options, field.name) || field.name == cells::ghost_field;
    if (stays && find_field(kept, field.name) == nullptr) kept.push_back(field);
    for (const FieldChoice& choice : options.fields.value_or(std::vector<FieldChoice>())) {
      if (choice.stored == field.name)
        vtk::add_field(kept, {choice.name, field.components, field.values});
    }
  }
  return kept;
}

void require_one_dimension(const std::vector<CellMesh>& meshes,
                           const std::vector<std::string>& names, const std::string& source) {
  constexpr std::array kinds{"vertices", "lines", "surfaces", "volumes"};
  std::array<std::vector<std::string>, 4> blocks;
  for (std::size_t i = 0; i < meshes.size() && meshes.size() > 1; ++i) {
    if (const int dimension = dimension_of(meshes[i]); dimension >= 0)
      blocks[dimension].push_back(names[i]);
  }
  std::vector<std::string> groups;
  for (int dimension = 3; dimension >= 0; --dimension) {
    if (!blocks[dimension].empty())
      groups.push_back(fmt::format("Its {}: {}", kinds[dimension], listed(blocks[dimension])));
  }
  if (groups.size() > 1) {
    fail("{}: rows are of one dimension, and these blocks are not; choose some with block. {}",
         source, fmt::join(groups, ". "));
  }
}

CellMesh open_leaves(const std::vector<vtk::Leaf>& leaves, const std::string& source,
                     const ResultOptions& options, std::optional<At> at) {
  check_choices(options.fields);
  std::vector<std::string> all, names;
  std::vector<CellMesh> meshes;
  for (const vtk::Leaf& leaf : leaves) {
    if (!leaf.path.empty()) all.push_back(path_text(leaf.path));
    if (!is_chosen(leaf, options.block)) continue;
    names.push_back(path_text(leaf.path));
    meshes.push_back(leaf.read());
  }
  if (meshes.empty() && !options.block.empty()) {
    fail("{}: no block matches {}. Its blocks: {}", source, excerpt(options.block), listed(all));
  }
  require_one_dimension(meshes, names, source);
  for (const CellMesh& mesh : meshes) {
    if (mesh.point_count() > 0) require_fields(mesh, options, at);
  }
  CellMesh whole = joined(std::move(meshes), cells::Numbering::by_mesh, source);
  require_fields(whole, options, at);
  for (Fields* fields : {&whole.cell_data, &whole.point_data, &whole.field_data})
    *fields = renamed(*fields, options);
  return whole;
}

vtk::ReadOptions read_options(const ResultOptions& options, std::optional<At> at) {
  return {.wants = [&options, at](vtk::Association association, const std::string& name) {
    if (association == vtk::Association::whole) return true;
    return at != (association == vtk::Association::cell ? At::points : At::cells) &&
           is_chosen(options, name);
  }};
}

}  // namespace

void check_choices(const std::optional<std::vector<FieldChoice>>& choices) {
  if (!choices) return;
  for (const FieldChoice& choice : *choices) {
    const FieldChoice& first = *std::ranges::find(*choices, choice.name, &FieldChoice::name);
    if (first.stored != choice.stored) {
      fail("fields gives both {} and {} the name {}", excerpt(first.stored), excerpt(choice.stored),
           excerpt(choice.name));
    }
  }
}

CellMesh open_result(const std::filesystem::path& path, const ResultOptions& options,
                     std::optional<At> at) {
  const vtk::ReadOptions wanted = read_options(options, at);
  const vtk::DocumentPtr document = vtk::open_document(path);
  return open_leaves(leaves_of(document, wanted), document->source, options, at);
}

CellMesh open_result(const std::vector<ResultBytes>& blocks, const ResultOptions& options) {
  const vtk::ReadOptions wanted = read_options(options, {});
  std::vector<vtk::Leaf> leaves;
  for (const auto& [bytes, path] : blocks) {
    const std::string source = path.empty() ? "the dataset" : "block " + excerpt(path_text(path));
    const auto document = std::make_shared<const vtk::Document>(vtk::Document{bytes, source});
    leaves.push_back({path, [document, &wanted] { return read_single(document, wanted); }});
  }
  return open_leaves(leaves, "the dataset", options, {});
}

}  // namespace headrace::results
