#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cells/values.hpp"
#include "readers/vtk/encoded_bytes.hpp"
#include "readers/vtk/xml.hpp"

namespace headrace::readers::vtk {

/// A DataArray element, whose data has not been looked at.
struct XmlArray {
  enum class Storage : std::uint8_t { ascii, base64, appended };

  explicit XmlArray(const XmlTag& tag);
  void add_text(std::string_view more, bool is_view);

  std::string name;
  Place place;
  std::string type_name;
  bool is_bits;
  /// Absent for strings and other things that are not numbers.
  std::optional<Scalar> type;
  std::uint64_t components;
  std::optional<std::uint64_t> tuples;
  Storage storage;
  std::uint64_t offset;
  std::string_view text;
  /// Holds `text` if that is not one stretch of the document.
  std::shared_ptr<std::string> own_text;
};

/// Opens the arrays of one XML file.
class ArrayOpener {
 public:
  /// From the root element.
  explicit ArrayOpener(const XmlTag& root);

  /// `rest` follows the tag of AppendedData.
  void set_appended(std::string_view rest, bool is_base64);

  /// Throws InvalidInput unless the array holds numbers, and `count` of them if that is given.
  cells::Values open(XmlArray array, std::optional<std::uint64_t> count);

 private:
  BytesPtr binary_bytes(const XmlArray& array);
  void spend(double bytes, const Place& place);

  std::endian order_ = std::endian::little;
  Scalar header_type_ = Scalar::u32;
  std::optional<Codec> codec_;
  std::string_view appended_;
  bool is_appended_base64_ = false;
  std::uint64_t budget_;
};

}  // namespace headrace::readers::vtk
