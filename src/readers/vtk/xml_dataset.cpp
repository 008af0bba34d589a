// A .vtu or a .vtp, and the field data of an index.

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "readers/vtk/dataset.hpp"
#include "readers/vtk/xml_arrays.hpp"
#include "readers/words.hpp"

namespace headrace::readers::vtk {
namespace {

using cells::Values;

/// In the order of cells::Section.
constexpr std::array section_names{"verts", "lines", "polys", "strips", "cells"};

using Arrays = std::vector<XmlArray>;

struct Piece {
  Place place;
  /// The number of points or cells in each section.
  std::map<std::string, std::uint64_t> counts{};
  /// By the name of the element that holds them, in lower case.
  std::map<std::string, Arrays> arrays{};
};

class XmlDataset {
 public:
  XmlDataset(DocumentPtr document, const ReadOptions& options, bool is_index)
      : document_(std::move(document)), options_(options), is_index_(is_index) {}

  cells::CellMesh read() {
    const std::string_view rest =
        read_xml(document_, {[this](const XmlTag& tag) { return open(tag); },
                             [this](std::string_view text, int depth, bool is_view) {
                               if (array_ != nullptr && depth == array_depth_)
                                 array_->add_text(text, is_view);
                             }});
    opener().set_appended(rest, is_base64_);
    std::vector<cells::CellMesh> meshes;
    meshes.reserve(pieces_.size());
    for (Piece& piece : pieces_) meshes.push_back(mesh_of(piece));
    cells::CellMesh whole =
        joined(std::move(meshes), cells::Numbering::by_section, document_->source);
    add_fields(whole.field_data, field_data_, Association::whole, 0);
    whole.has_unread = has_unread_;

    const std::string_view tail =
        rest.substr(rest.size() - std::min<std::size_t>(rest.size(), 4096));
    if (has_appended_ && options_.on_doubt && find_word(tail, "</vtkfile>") == npos) {
      options_.on_doubt(fmt::format("{} has no </VTKFile>", document_->source), false);
    }
    return whole;
  }

 private:
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): XML has a root.
  ArrayOpener& opener() { return *opener_; }

  bool open(const XmlTag& tag) {
    if (tag.depth <= array_depth_) array_ = nullptr;
    if (tag.depth < array_depth_) group_ = nullptr;
    if (tag.depth < 3) in_piece_ = false;
    const auto begin_group = [&](Arrays& group) {
      group_ = &group;
      array_depth_ = tag.depth + 1;
    };
    if (tag.depth == 0) {
      if (!is_word(tag.name, "vtkfile"))
        tag.place.fail("the XML's root is {}, not VTKFile", excerpt(tag.name));
      const std::string_view kind = tag.attribute("type");
      if (!is_index_ && !is_one_of(kind, "polydata unstructuredgrid"))
        refuse_dataset(tag.place.text(), kind);
      opener_.emplace(tag);
    } else if (tag.depth == 1 && is_word(tag.name, "appendeddata")) {
      has_appended_ = true;
      is_base64_ = !is_word(tag.attribute("encoding"), "raw");
      return false;  // Raw bytes are not XML.
    } else if (tag.depth == 2 && is_word(tag.name, "piece")) {
      open_piece(tag);
    } else if (tag.depth <= 3 && is_word(tag.name, "fielddata")) {
      begin_group(field_data_);
    } else if (tag.depth == 3 && in_piece_) {
      begin_group(pieces_.back().arrays[lower_case(tag.name)]);
    } else if (group_ != nullptr && tag.depth == array_depth_ &&
               is_one_of(tag.name, "dataarray array")) {
      // Later arrays of one name are later time steps.
      if (tag.count("timestep") == 0 || group_->empty()) array_ = &group_->emplace_back(tag);
      has_unread_ |= array_ == nullptr || !tag.attribute("componentname0").empty();
    }
    return true;
  }

  void open_piece(const XmlTag& tag) {
    Piece piece{tag.place};
    for (const std::string section : {"points", "verts", "lines", "polys", "strips", "cells"}) {
      const std::uint64_t count = tag.count("numberof" + section);
      if (count > cells::most_cells)
        tag.place.fail("{} {} are past the limit of {}", count, section, cells::most_cells);
      if (count > 0) piece.counts[section] = count;
    }
    in_piece_ = !piece.counts.empty();
    if (in_piece_) pieces_.push_back(std::move(piece));
  }

  static XmlArray* find(Arrays& arrays, std::string_view name) {
    const auto found = std::ranges::find_if(
        arrays, [&](const XmlArray& array) { return is_word(trimmed(array.name), name); });
    return found == arrays.end() ? nullptr : &*found;
  }

  cells::CellMesh mesh_of(Piece& piece) {
    cells::CellMesh mesh{.source = document_->source};
    if (const std::uint64_t count = piece.counts["points"]; count > 0) {
      if (piece.arrays["points"].empty()) piece.place.fail("this piece has no 'points' array");
      XmlArray& points = piece.arrays["points"].front();
      if (options_.is_shape_only && points.storage == XmlArray::Storage::ascii)
        points.type = Scalar::f64;
      if (points.components != 3 && points.components != 1)
        points.place.fail("points must have three components");
      mesh.points = opener().open(points, 3 * count);
    }
    for (std::size_t i = 0; i < section_names.size(); ++i) {
      if (piece.counts[section_names[i]] == 0) continue;
      const auto section = static_cast<cells::Section>(i);
      cells::Block block = block_of(piece, section);
      block.first_cell = mesh.cell_count();
      block.point_count = mesh.point_count();
      mesh.blocks.push_back(std::move(block));
    }
    add_fields(mesh.cell_data, piece.arrays["celldata"], Association::cell, mesh.cell_count());
    add_fields(mesh.point_data, piece.arrays["pointdata"], Association::point, mesh.point_count());
    return mesh;
  }

  cells::Block block_of(Piece& piece, cells::Section section) {
    const std::string element = section_names[static_cast<int>(section)];
    const std::uint64_t count = piece.counts[element];
    // To a shape, vertices and lines only take up numbers.
    if (options_.is_shape_only && section < cells::Section::polys &&
        !piece.arrays.contains(element) && count < document_->bytes.size()) {
      return {.source = document_->source, .section = section, .ends = Values::zeros(count)};
    }
    Arrays& arrays = piece.arrays[element];
    const auto values = [&](std::string_view name, std::optional<std::uint64_t> size = {}) {
      const XmlArray* const array = find(arrays, name);
      if (array == nullptr && size == 0) return Values();
      if (array == nullptr) piece.place.fail("this piece has no '{} {}' array", element, name);
      return opener().open(*array, size);
    };
    cells::Block block{
        .source = document_->source, .section = section, .ends = values("offsets", count)};
    const std::int64_t nodes = block.ends.integer_at(count - 1);
    if (nodes < 0) piece.place.fail("the last offset is not a count, so the file is damaged");
    block.nodes = values("connectivity", nodes);
    if (section != cells::Section::cells) return block;

    block.types = values("types", count);
    if (find(arrays, "polyhedron_offsets") != nullptr) {
      block.polyhedra = {.faces = values("polyhedron_to_faces"),
                         .face_ends = values("polyhedron_offsets", count),
                         .points = values("face_connectivity"),
                         .point_ends = values("face_offsets")};
    } else if (find(arrays, "faceoffsets") != nullptr) {
      // Some programs leave both arrays empty where there are no polyhedra.
      block.polyhedra.streams = values("faces");
      if (!block.polyhedra.streams.empty())
        block.polyhedra.stream_ends = values("faceoffsets", count);
    }
    return block;
  }

  void add_fields(cells::Fields& fields, const Arrays& arrays, Association association,
                  std::uint64_t tuples) {
    for (const XmlArray& array : arrays) {
      has_unread_ |= !array.type;
      if (!array.type) continue;
      if (!options_.takes(association, array.name)) {
        add_field(fields, {array.name});
        continue;
      }
      std::optional<std::uint64_t> count =
          association == Association::whole ? array.tuples : tuples;
      if (count) *count *= array.components;
      const Values values = opener().open(array, count);
      if (values.size() % array.components != 0) {
        array.place.fail("its {} values do not make tuples of {}, so the file is damaged",
                         values.size(), array.components);
      }
      add_field(fields, {array.name, array.components, values});
    }
  }

  DocumentPtr document_;
  const ReadOptions& options_;
  bool is_index_;
  std::optional<ArrayOpener> opener_;
  std::vector<Piece> pieces_;
  Arrays field_data_;
  bool in_piece_ = false;
  /// The arrays of the open element, such as Points, and the depth of their tags.
  Arrays* group_ = nullptr;
  int array_depth_ = 0;
  XmlArray* array_ = nullptr;
  bool has_appended_ = false;
  bool is_base64_ = false;
  bool has_unread_ = false;
};

}  // namespace

cells::CellMesh read_xml_dataset(const DocumentPtr& document, const ReadOptions& options) {
  return XmlDataset(document, options, false).read();
}

cells::Fields index_field_data(const DocumentPtr& index, const ReadOptions& options) {
  return XmlDataset(index, options, true).read().field_data;
}

}  // namespace headrace::readers::vtk
