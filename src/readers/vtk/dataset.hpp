#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "cells/cell_mesh.hpp"
#include "readers/vtk/document.hpp"

// VTK's files as cell meshes. Their arrays stay in the documents until they are read.

namespace headrace::readers::vtk {

enum class Association : std::uint8_t { cell, point, whole };

struct ReadOptions {
  /// Which fields to make ready. Of the others only the names are noted. Ghost flags are always
  /// read.
  std::function<bool(Association, const std::string& name)> wants{};
  /// Only the shape is wanted: no fields, and points from text keep all their digits.
  bool is_shape_only = false;
  /// Is told of a sign that a file was cut short, and whether sound files often show it too.
  std::function<void(const std::string& sign, bool is_weak)> on_doubt{};

  bool takes(Association association, const std::string& name) const {
    return name == cells::ghost_field || name == "vtkGhostLevels" ||
           (!is_shape_only && (!wants || wants(association, name)));
  }
};

/// One dataset of a file.
struct Leaf {
  /// In a multiblock dataset, the names of the blocks that it is in, and then its own. Else empty.
  std::vector<std::string> path;
  std::function<cells::CellMesh()> read;
};

/// The datasets of any VTK file that we read. `options` must outlive them.
std::vector<Leaf> leaves_of(const DocumentPtr& document, const ReadOptions& options);

/// A file that is not an index.
cells::CellMesh read_single(const DocumentPtr& document, const ReadOptions& options);

/// Whether the start of an XML file shows it to be an index of other files.
bool is_index(std::string_view head);
/// The files that an index refers to, through any index among them too.
std::set<std::filesystem::path> piece_files(const DocumentPtr& index);

// For the formats' own readers.

cells::CellMesh read_legacy(const DocumentPtr& document, const ReadOptions& options);
/// A .vtu or a .vtp.
cells::CellMesh read_xml_dataset(const DocumentPtr& document, const ReadOptions& options);

cells::Fields index_field_data(const DocumentPtr& index, const ReadOptions& options);

[[noreturn]] void refuse_dataset(const std::string& place, std::string_view kind);

/// Adds a field, or replaces the one of its name as VTK does.
void add_field(cells::Fields& fields, cells::StoredField field);

}  // namespace headrace::readers::vtk
