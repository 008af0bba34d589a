#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/encodings.hpp"
#include "base/text.hpp"
#include "readers/formats.hpp"
#include "readers/vtk_cells.hpp"
#include "readers/words.hpp"
#include "readers/xml.hpp"

namespace headrace::readers {
namespace {

/// In the order of vtk::Section.
constexpr std::array section_names{"verts", "lines", "polys", "strips", "cells"};

enum class Storage : std::uint8_t { ascii, base64, appended };

struct DataArray {
  std::uint64_t line = 0;
  Scalar type = Scalar::f32;
  Storage storage = Storage::ascii;
  std::uint64_t offset = 0;
  std::string text{};
};

struct Piece {
  std::uint64_t line = 0;
  /// The number of points or cells in each section.
  std::map<std::string, std::uint64_t> counts{};
  /// By "points", "polys offsets" and the like.
  std::map<std::string, DataArray> arrays{};
};

/// Bytes that are stored as they are, or in base64.
class Payload {
 public:
  Payload(const Input& input, std::string_view stored, bool base64)
      : input_(input), stored_(stored), base64_(base64) {}

  /// The view lasts until the next call.
  std::string_view take(std::uint64_t size) {
    decoded_.erase(0, taken_);
    if (base64_) decode_base64(stored_, decoded_, size);
    const std::string_view bytes = (base64_ ? decoded_ : stored_).substr(0, size);
    if (bytes.size() < size) input_.fail("this array's data is cut short; copy the file again");
    taken_ = base64_ ? size : 0;
    if (!base64_) stored_.remove_prefix(size);
    return bytes;
  }

 private:
  const Input& input_;
  std::string_view stored_;
  bool base64_;
  std::string decoded_;
  std::size_t taken_ = 0;
};

class XmlVtk {
 public:
  XmlVtk(Input& input, Builder& builder) : input_(input), builder_(builder) {}

  void read() {
    read_xml(input_, {[this](const XmlTag& tag) { return open(tag); },
                      [this](std::string_view text, int depth) {
                        if (array_ != nullptr && depth == array_depth) array_->text += text;
                      }});
    const std::string_view rest = input_.take_all();
    budget_ = most_expanded(input_.offset());
    if (has_appended_) appended_ = rest.substr(std::min(rest.find('_'), rest.size() - 1) + 1);
    for (Piece& piece : pieces_) add(piece);
    const std::string_view tail =
        rest.substr(rest.size() - std::min<std::size_t>(rest.size(), 4096));
    input_.point_at(fmt::format("byte {}", input_.offset()));
    if (has_appended_ && find_word(tail, "</vtkfile>") == npos) {
      builder_.warn("there is no </VTKFile>, so the file may have been cut short");
    }
  }

 private:
  /// Within VTKFile, PolyData, Piece and a section such as Points.
  static constexpr int array_depth = 4;

  bool open(const XmlTag& tag) {
    if (tag.depth <= array_depth) array_ = nullptr;
    if (tag.depth < array_depth) section_.clear();
    if (tag.depth < 3) in_piece_ = false;
    if (tag.depth == 0) {
      open_file(tag);
    } else if (tag.depth == 1 && is_word(tag.name, "appendeddata")) {
      has_appended_ = true;
      appended_base64_ = !is_word(tag.attribute("encoding"), "raw");
      return false;  // Raw bytes are not XML.
    } else if (tag.depth == 2 && is_word(tag.name, "piece")) {
      open_piece(tag);
    } else if (tag.depth == 3 && in_piece_ && is_one_of(tag.name, "points polys strips cells")) {
      section_ = lower_case(tag.name);
    } else if (tag.depth == array_depth && !section_.empty() &&
               is_one_of(tag.name, "dataarray array")) {
      open_array(tag);
    }
    return true;
  }

  void open_file(const XmlTag& tag) {
    if (!is_word(tag.name, "vtkfile")) {
      input_.fail("the XML's root is {}, not VTKFile", excerpt(tag.name));
    }
    const std::string_view kind = tag.attribute("type");
    if (!is_one_of(kind, "polydata unstructuredgrid")) vtk::refuse_dataset(input_, kind);
    if (is_word(tag.attribute("byte_order"), "bigendian")) order_ = std::endian::big;
    if (is_word(tag.attribute("header_type"), "uint64")) header_type_ = Scalar::u64;
    const std::string_view compressor = tag.attribute("compressor");
    if (is_word(compressor, "vtkzlibdatacompressor")) codec_ = Codec::zlib;
    if (is_word(compressor, "vtklz4datacompressor")) codec_ = Codec::lz4;
    if (is_word(compressor, "vtklzmadatacompressor")) codec_ = Codec::lzma;
    if (!codec_ && !compressor.empty()) {
      input_.fail("the compressor {} is not read; save with zlib, LZ4, LZMA or none",
                  excerpt(compressor));
    }
  }

  std::uint64_t count_in(const XmlTag& tag, std::string_view key, std::uint64_t absent = 0) const {
    const std::string_view text = tag.attribute(key);
    if (text.empty()) return absent;
    const std::int64_t count = parse_integer(text).value_or(-1);
    if (count < 0) input_.fail("{} is {}, which is not a count", key, excerpt(text));
    return count;
  }

  void open_piece(const XmlTag& tag) {
    Piece piece{.line = tag.line};
    for (const std::string section : {"points", "verts", "lines", "polys", "strips", "cells"}) {
      const std::uint64_t count = count_in(tag, "numberof" + section);
      builder_.expect(section == "points" ? count : 0, section == "points" ? 0 : count);
      if (count > 0) piece.counts[section] = count;
    }
    in_piece_ = !piece.counts.empty();
    if (in_piece_) pieces_.push_back(std::move(piece));
  }

  void open_array(const XmlTag& tag) {
    const std::string_view name = tag.attribute("name");
    const bool is_points = section_ == "points";
    if (!is_points && !is_one_of(name, "connectivity offsets types")) return;
    if (is_points && count_in(tag, "numberofcomponents", 3) != 3) {
      input_.fail("points must have three components");
    }
    const auto type = scalar_named(tag.attribute("type"));
    if (!type) input_.fail("{} is not a numeric type", excerpt(tag.attribute("type")));
    const std::string_view format = tag.attribute("format");
    const Storage storage = is_word(format, "appended") ? Storage::appended
                            : is_word(format, "binary") ? Storage::base64
                                                        : Storage::ascii;
    // Later arrays of one name are later time steps.
    const auto [entry, is_new] = pieces_.back().arrays.try_emplace(
        is_points ? section_ : section_ + ' ' + lower_case(name),
        DataArray{tag.line, *type, storage, count_in(tag, "offset")});
    if (is_new) array_ = &entry->second;
  }

  void add(Piece& piece) {
    const auto points =
        vtk::add_points(builder_, numbers(piece, "points", 3 * piece.counts["points"]));
    for (std::size_t i = 0; i < section_names.size(); ++i) {
      const auto section = static_cast<vtk::Section>(i);
      const std::string name = section_names[i];
      const std::uint64_t count = piece.counts[name];
      if (count == 0) continue;
      if (section < vtk::Section::polys) {
        vtk::skip_cells(builder_, section, count);
        continue;
      }
      vtk::Cells cells{.offsets = numbers(piece, name + " offsets", count)};
      if (section == vtk::Section::cells) cells.types = numbers(piece, "cells types", count);
      const std::int64_t indices = whole(cells.offsets[count - 1]);
      if (indices < 0) input_.fail("the last offset is not a count, so the file is damaged");
      cells.connectivity = numbers(piece, name + " connectivity", indices);
      vtk::add_cells(input_, builder_, points, section, cells);
    }
  }

  /// The `count` values of an array, whose text is then let go.
  Numbers numbers(Piece& piece, const std::string& key, std::uint64_t count) {
    if (count == 0) return {};
    const auto entry = piece.arrays.extract(key);
    input_.point_at(fmt::format("line {}", entry ? entry.mapped().line : piece.line));
    if (!entry) input_.fail("this piece has no '{}' array", key);
    const DataArray& array = entry.mapped();
    Numbers values = array.storage == Storage::ascii ? parse(array.text) : unpack(array);
    if (values.size() != count) {
      input_.fail("the '{}' array has {} values but should have {}, so the file is damaged", key,
                  values.size(), count);
    }
    return values;
  }

  Numbers parse(std::string_view text) const {
    Numbers values;
    Words words(text);
    for (double value = 0; words.take_number(value);) {
      mesh::tick("reading", values.size(), text.size());
      values.append_double(value);
    }
    if (!words.empty()) input_.fail("expected a number but found {}", excerpt(words.next()));
    return values;
  }

  std::uint64_t take_size(Payload& payload) const {
    const char* bytes = payload.take(size_of(header_type_)).data();
    const std::int64_t size = whole(load(header_type_, bytes, order_));
    if (size < 0) input_.fail("this array's header is damaged");
    return size;
  }

  /// Counts all arrays together, since many may point at the same stored bytes.
  void spend(double bytes) {
    if (bytes > static_cast<double>(budget_)) {
      input_.fail(
          "this array claims {} bytes, past the limit of {} times the file's size; the file is "
          "damaged or a compression bomb",
          bytes, most_expansion);
    }
    budget_ -= static_cast<std::uint64_t>(bytes);
  }

  Numbers unpack(const DataArray& array) {
    const bool is_inline = array.storage == Storage::base64;
    Payload payload(
        input_, is_inline ? array.text : appended_.substr(std::min(array.offset, appended_.size())),
        is_inline || appended_base64_);
    Numbers values{.type = array.type, .order = order_};
    if (!codec_) {
      values.bytes = payload.take(take_size(payload));
      spend(static_cast<double>(values.bytes.size()));
      return values;
    }
    const std::uint64_t blocks = take_size(payload);
    const std::uint64_t full_size = take_size(payload);
    const std::uint64_t last_size = take_size(payload);  // 0 if the last block is full.
    std::vector<std::uint64_t> stored_sizes;
    while (stored_sizes.size() < blocks) stored_sizes.push_back(take_size(payload));
    const auto size_of_block = [&](std::size_t i) {
      return i + 1 == blocks && last_size != 0 ? last_size : full_size;
    };
    for (std::size_t i = 0; i < blocks; ++i) {
      spend(static_cast<double>(size_of_block(i)) + static_cast<double>(stored_sizes[i]));
    }
    for (std::size_t i = 0; i < blocks; ++i) {
      report_progress("reading", static_cast<double>(i) / static_cast<double>(blocks));
      const std::string_view block = payload.take(stored_sizes[i]);
      const std::size_t start = values.bytes.size();
      values.bytes.resize(start + size_of_block(i));
      if (!decompress(*codec_, block, std::span(values.bytes).subspan(start))) {
        input_.fail("compressed block {} of this array is damaged; copy the file again", i);
      }
    }
    return values;
  }

  Input& input_;
  Builder& builder_;
  std::endian order_ = std::endian::little;
  Scalar header_type_ = Scalar::u32;
  std::optional<Codec> codec_;
  std::vector<Piece> pieces_;
  bool in_piece_ = false;
  std::string section_;
  DataArray* array_ = nullptr;
  bool has_appended_ = false;
  bool appended_base64_ = false;
  std::string_view appended_;
  std::uint64_t budget_ = 0;
};

}  // namespace

void read_xml_vtk(Input& input, Builder& builder, const std::filesystem::path& /*folder*/) {
  XmlVtk(input, builder).read();
}

}  // namespace headrace::readers
