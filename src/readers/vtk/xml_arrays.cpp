#include "readers/vtk/xml_arrays.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "cells/cell_mesh.hpp"
#include "readers/scalar.hpp"

namespace headrace::readers::vtk {

XmlArray::XmlArray(const XmlTag& tag)
    : name(tag.text("name")),
      place{tag.place.document, tag.place.at, name.empty() ? "" : "array " + excerpt(name)},
      type_name(tag.attribute("type")),
      is_bits(is_word(type_name, "bit")),
      type(is_bits ? Scalar::u8 : scalar_named(type_name)),
      components(tag.count("numberofcomponents", 1)),
      storage(is_word(tag.attribute("format"), "appended") ? Storage::appended
              : is_word(tag.attribute("format"), "binary") ? Storage::base64
                                                           : Storage::ascii),
      offset(tag.count("offset")) {
  if (!tag.attribute("numberoftuples").empty()) tuples = tag.count("numberoftuples");
  if (components > INT32_MAX || tuples > cells::most_cells)
    place.fail("the array's size is past the limit");
  components = std::max<std::uint64_t>(components, 1);  // As VTK takes it.
}

void XmlArray::add_text(std::string_view more, bool is_view) {
  if (!own_text && trimmed(more).empty()) return;
  if (text.empty() && is_view) {
    text = more;
    return;
  }
  if (!own_text) own_text = std::make_shared<std::string>(text);
  text = own_text->append(more);
}

ArrayOpener::ArrayOpener(const XmlTag& root)
    : budget_(most_expanded(root.place.document->bytes.size())) {
  if (is_word(root.attribute("byte_order"), "bigendian")) order_ = std::endian::big;
  if (is_word(root.attribute("header_type"), "uint64")) header_type_ = Scalar::u64;
  const std::string_view compressor = root.attribute("compressor");
  if (is_word(compressor, "vtkzlibdatacompressor")) codec_ = Codec::zlib;
  if (is_word(compressor, "vtklz4datacompressor")) codec_ = Codec::lz4;
  if (is_word(compressor, "vtklzmadatacompressor")) codec_ = Codec::lzma;
  if (!codec_ && !compressor.empty()) {
    root.place.fail("the compressor {} is not read; save with zlib, LZ4, LZMA or none",
                    excerpt(compressor));
  }
}

void ArrayOpener::set_appended(std::string_view rest, bool is_base64) {
  appended_ = rest.substr(std::min(rest.find('_'), rest.size() - 1) + 1);
  is_appended_base64_ = is_base64;
}

cells::Values ArrayOpener::open(XmlArray array, std::optional<std::uint64_t> count) {
  if (!array.type) array.place.fail("{} is not a numeric type", excerpt(array.type_name));
  if (count == 0) return {cells::plain_bytes({}, nullptr), *array.type};
  if (array.own_text) {
    // The place is kept for as long as the array is, and so can keep its text.
    const auto both = std::make_shared<std::pair<DocumentPtr, std::shared_ptr<std::string>>>(
        array.place.document, array.own_text);
    array.place.document = {both, both->first.get()};
  }
  const bool is_text = array.storage == XmlArray::Storage::ascii;
  BytesPtr bytes = is_text ? text_bytes(array.text, *array.type, array.place) : binary_bytes(array);
  if (array.is_bits && !is_text) bytes = unpacked_bits(*bytes, count.value_or(8 * bytes->size()));
  cells::Values values(bytes, *array.type, is_text ? std::endian::native : order_);
  if (count && values.size() != *count) {
    array.place.fail("it has {} values but should have {}, so the file is damaged", values.size(),
                     *count);
  }
  return values;
}

/// Counts all arrays together, since many may point at the same stored bytes.
void ArrayOpener::spend(double bytes, const Place& place) {
  if (bytes > static_cast<double>(budget_)) {
    place.fail(
        "it claims {} bytes, past the limit of {} times the file's size; the file is damaged or a "
        "compression bomb",
        bytes, most_expansion);
  }
  budget_ -= static_cast<std::uint64_t>(bytes);
}

BytesPtr ArrayOpener::binary_bytes(const XmlArray& array) {
  const Place& place = array.place;
  const bool is_inline = array.storage == XmlArray::Storage::base64;
  const std::string_view stored =
      is_inline ? array.text : appended_.substr(std::min(array.offset, appended_.size()));
  const auto require_stored = [&](std::uint64_t size) {
    if (size > stored.size()) place.fail("the data is cut short; copy the file again");
    return size;
  };
  const auto first_bytes = [&](std::uint64_t size) {
    require_stored(size);
    return is_inline || is_appended_base64_
               ? base64_bytes(stored, size, place)
               : cells::plain_bytes(stored.substr(0, size), place.document);
  };
  const std::size_t word = size_of(header_type_);
  const auto header = [&](std::uint64_t words) {
    std::vector<std::int64_t> sizes(require_stored(words * word) / word);
    cells::Values(first_bytes(words * word), header_type_, order_).read(0, sizes);
    if (std::ranges::min(sizes) < 0) place.fail("the header is damaged; copy the file again");
    return sizes;
  };

  const std::uint64_t first = require_stored(header(1)[0]);
  if (!codec_) {
    spend(static_cast<double>(first), place);
    return part_of(first_bytes(word + first), word, first);
  }
  // The number of blocks, the size of each, that of the last or 0, and their stored sizes.
  if (first == 0) return cells::plain_bytes({}, nullptr);
  const std::vector<std::int64_t> sizes = header(3 + first);
  const std::int64_t last_size = sizes[2] != 0 ? sizes[2] : sizes[1];
  CompressedBlocks blocks{*codec_,
                          nullptr,
                          {sizes.size() * word},
                          static_cast<std::uint64_t>(first == 1 ? last_size : sizes[1])};
  if (std::cmp_greater(last_size, blocks.block_size))
    place.fail("the header is damaged; copy the file again");
  spend(static_cast<double>(first - 1) * static_cast<double>(sizes[1]) +
            static_cast<double>(last_size),
        place);
  for (const std::int64_t size : std::span(sizes).subspan(3))
    blocks.starts.push_back(require_stored(blocks.starts.back() + size));
  spend(static_cast<double>(blocks.starts.back()), place);
  blocks.stored = first_bytes(blocks.starts.back());
  return expanded_bytes(std::move(blocks), (first - 1) * sizes[1] + last_size, place);
}

}  // namespace headrace::readers::vtk
