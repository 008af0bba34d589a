#include "readers/vtk/dataset.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "readers/references.hpp"
#include "readers/vtk/xml.hpp"
#include "readers/words.hpp"

namespace headrace::readers::vtk {
namespace {

namespace fs = std::filesystem;

/// What an index file says of another file.
struct Reference {
  Place place;
  std::string file;
  std::vector<std::string> path{};

  fs::path resolved() const {
    const fs::path& folder = place.document->folder;
    const std::optional<fs::path> real = file_within(folder, file);
    if (!real) {
      place.fail(
          "{} is outside the index's own folder, and only files in or below it are read; move it "
          "there",
          excerpt(file));
    }
    if (!fs::is_regular_file(*real)) place.fail("{} is not a plain file", excerpt(file));
    return *real;
  }
};

struct Index {
  bool is_multiblock = false;
  std::vector<Reference> references;
};

Index read_index(const DocumentPtr& document) {
  Index index;
  std::vector<std::string> names;
  read_xml(document, {[&](const XmlTag& tag) {
             if (tag.depth == 0)
               index.is_multiblock = starts_with_word(tag.attribute("type"), "vtkmultiblock");
             if (tag.depth < 2) return !is_word(tag.name, "appendeddata");
             names.resize(tag.depth - 2);
             names.push_back(tag.text("name"));
             Reference reference{tag.place, tag.text(index.is_multiblock ? "file" : "source")};
             if (reference.file.empty()) return true;
             std::ranges::remove_copy(names, std::back_inserter(reference.path), "");
             // The pieces of a partitioned block have no names, and take its own.
             if (reference.path.empty()) reference.path.push_back(fs::path(reference.file).stem());
             index.references.push_back(std::move(reference));
             return true;
           }});
  return index;
}

cells::CellMesh with_field_data(cells::CellMesh mesh, const cells::Fields& fields) {
  for (const cells::StoredField& field : fields) add_field(mesh.field_data, field);
  return mesh;
}

/// Any file but a multiblock one.
cells::CellMesh read_whole(const DocumentPtr& document, const ReadOptions& options) {
  if (!is_index(document->bytes)) return read_single(document, options);
  const Index index = read_index(document);
  if (index.is_multiblock) {
    fail("{}: a multiblock file cannot be a block of another; open this one itself",
         document->source);
  }
  std::vector<cells::CellMesh> pieces;
  pieces.reserve(index.references.size());
  for (const Reference& piece : index.references)
    pieces.push_back(read_single(open_document(piece.resolved()), options));
  return with_field_data(joined(std::move(pieces), cells::Numbering::by_section, document->source),
                         index_field_data(document, options));
}

}  // namespace

cells::CellMesh read_single(const DocumentPtr& document, const ReadOptions& options) {
  const std::string_view start = Words(document->bytes.substr(0, 16384)).rest();
  if (start.starts_with('#') && find_word(start.substr(0, 20), "vtk datafile") != npos) {
    return read_legacy(document, options);
  }
  if (start.starts_with('<')) return read_xml_dataset(document, options);
  if (start.empty()) fail("{}: the file is empty; copy or export it again", document->source);
  fail(
      "{}: the file is not VTK; it starts with {}. Give other formats to PyVista, and what it "
      "reads to Result.from_pyvista",
      document->source,
      excerpt(start.substr(0, std::min<std::size_t>(start.find_first_of("\r\n"), 40))));
}

bool is_index(std::string_view head) {
  head = head.substr(0, 16384);
  const std::size_t root = find_word(head, "<vtkfile");
  if (root == npos || !Words(head).rest().starts_with('<')) return false;
  const std::string_view tag = head.substr(root, head.find('>', root) - root);
  return std::ranges::any_of(std::array{"punstructuredgrid", "ppolydata", "vtkmultiblockdataset"},
                             [&](std::string_view kind) { return find_word(tag, kind) != npos; });
}

std::vector<Leaf> leaves_of(const DocumentPtr& document, const ReadOptions& options) {
  const Index index = is_index(document->bytes) ? read_index(document) : Index();
  if (!index.is_multiblock)
    return {{{}, [document, &options] { return read_whole(document, options); }}};
  const auto shared = std::make_shared<const cells::Fields>(index_field_data(document, options));
  std::vector<Leaf> leaves;
  leaves.reserve(index.references.size());
  for (const Reference& block : index.references) {
    leaves.push_back({block.path, [block, shared, &options] {
                        return with_field_data(read_whole(open_document(block.resolved()), options),
                                               *shared);
                      }});
  }
  return leaves;
}

std::set<fs::path> piece_files(const DocumentPtr& index) {
  std::set<fs::path> files;
  std::vector<DocumentPtr> unread{index};
  while (!unread.empty()) {
    const Index next = read_index(unread.back());
    unread.pop_back();
    for (const Reference& reference : next.references) {
      try {
        const fs::path file = reference.resolved();
        if (!files.insert(file).second || !next.is_multiblock) continue;
        if (const DocumentPtr block = open_document(file); is_index(block->bytes))
          unread.push_back(block);
      } catch (const FileError&) {     // NOLINT(bugprone-empty-catch): it may never be read.
      } catch (const InvalidInput&) {  // NOLINT(bugprone-empty-catch)
      }
    }
  }
  return files;
}

void refuse_dataset(const std::string& place, std::string_view kind) {
  fail(
      "{}: the VTK dataset is {}, and only polydata, unstructured grids and their indexes are "
      "read; save it as .vtu, or give "
      "what PyVista reads from a volume grid to Result.from_pyvista",
      place, excerpt(kind));
}

void add_field(cells::Fields& fields, cells::StoredField field) {
  // Before VTK 6.3, any level above 0 marked a ghost.
  if (field.name == "vtkGhostLevels" && field.components == 1) {
    std::vector<std::int64_t> levels(field.values.size());
    field.values.read(0, levels);
    std::vector<std::uint8_t> flags(levels.size());
    std::ranges::transform(levels, flags.begin(), [](std::int64_t level) { return level > 0; });
    field = {std::string(cells::ghost_field), 1, cells::Values::of(std::move(flags), Scalar::u8)};
  }
  const auto same = std::ranges::find(fields, field.name, &cells::StoredField::name);
  (same == fields.end() ? fields.emplace_back() : *same) = std::move(field);
}

}  // namespace headrace::readers::vtk
