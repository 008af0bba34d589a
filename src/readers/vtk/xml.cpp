#include "readers/vtk/xml.hpp"

#include <algorithm>
#include <exception>
#include <memory>
#include <new>

#include <expat.h>

#include "base/progress.hpp"
#include "base/text.hpp"
#include "mesh/limits.hpp"
#include "readers/words.hpp"

namespace headrace::readers::vtk {
namespace {

class XmlReader {
 public:
  XmlReader(const DocumentPtr& document, const XmlHandler& handler)
      : document_(document),
        handler_(handler),
        rest_(Words(document->bytes).rest()),
        shift_(rest_.data()) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          guard(self, [&](XmlReader& reader) { reader.open(name, attributes); });
        },
        [](void* self, const char*) {
          guard(self, [](XmlReader& reader) {
            --reader.depth_;
            reader.mark_tag_end();
          });
        });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      guard(self, [&](XmlReader& reader) {
        reader.give_text({text, static_cast<std::size_t>(size)}, false);
      });
    });
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), [](void* self, const char*, const char*, const char*, int has_subset) {
          guard(self, [&](XmlReader& reader) {
            if (has_subset != 0) reader.place().fail("XML that declares entities is not read");
          });
        });
  }

  /// Expat gets one tag at a time, so that an array's text, which is nearly all of a file, can be
  /// passed over many times faster than it would parse it.
  std::string_view read() {
    // Expat scans an unfinished token again with each piece, so pieces grow until it reports a tag.
    std::size_t least = 0;
    for (bool last = false; !last;) {
      const std::size_t size =
          std::min<std::size_t>(rest_.substr(0, 1 << 25).find('>', least), 1 << 25) + 1;
      const std::string_view piece = rest_.substr(0, size);
      rest_.remove_prefix(piece.size());
      last = piece.empty();
      tag_end_ = nullptr;
      least = 2 * (least + piece.size());
      report_progress("reading", 1 - static_cast<double>(rest_.size()) /
                                         static_cast<double>(document_->bytes.size() + 1));
      const XML_Status status =
          XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), int{last});
      if (error_) std::rethrow_exception(error_);
      if (is_stopped_) return document_->bytes.substr(tag_end_ - document_->bytes.data());
      if (status != XML_STATUS_OK) {
        if (depth_ == 0 && has_root_) break;  // Padding may follow the root.
        refuse(last);
      }
      if (tag_end_ != nullptr) least = 0;
      if (tag_end_ == rest_.data() && depth_ > 0) pass_over_text();
    }
    return {};
  }

 private:
  /// No exception may pass through the C library.
  template <class Action>
  static void guard(void* self, const Action& action) {
    auto& reader = *static_cast<XmlReader*>(self);
    if (reader.error_ || reader.is_stopped_) return;
    try {
      action(reader);
    } catch (...) {
      reader.error_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  const char* position() const {
    const char* const end = document_->bytes.data() + document_->bytes.size();
    return shift_ +
           std::clamp<std::ptrdiff_t>(XML_GetCurrentByteIndex(parser_.get()), 0, end - shift_);
  }
  Place place() const { return {document_, position()}; }
  void mark_tag_end() { tag_end_ = position() + XML_GetCurrentByteCount(parser_.get()); }

  void give_text(std::string_view text, bool is_view) const {
    if (handler_.on_text) handler_.on_text(text, depth_ - 1, is_view);
  }

  void pass_over_text() {
    const std::string_view text = rest_.substr(0, rest_.find('<'));
    // A writer that escapes anything in an array, such as line ends, does so from the start.
    if (text.substr(0, 4096).find('&') != npos) return;
    give_text(text, true);
    rest_.remove_prefix(text.size());
    shift_ += text.size();
  }

  void open(const char* name, const char** attributes) {
    has_root_ = true;
    if (depth_ == mesh::limits::nesting) {
      place().fail("the XML is nested deeper than the limit of {} levels", mesh::limits::nesting);
    }
    mark_tag_end();
    is_stopped_ = !handler_.on_tag({name, depth_++, place(), attributes});
    if (is_stopped_) XML_StopParser(parser_.get(), XML_FALSE);
  }

  [[noreturn]] void refuse(bool at_end) const {
    const XML_Error code = XML_GetErrorCode(parser_.get());
    if (code == XML_ERROR_NO_MEMORY) throw std::bad_alloc();
    if (at_end)
      place().fail(
          "the file ends before a closing tag, so it was cut short; copy or export it again");
    place().fail("the XML is malformed: {}", XML_ErrorString(code));
  }

  DocumentPtr document_;
  const XmlHandler& handler_;
  /// What Expat has not been given. XML allows nothing before its declaration, but editors put
  /// blank lines there.
  std::string_view rest_;
  /// Where Expat's first byte would be if nothing had been passed over.
  const char* shift_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("ISO-8859-1"),
                                                                  XML_ParserFree};
  std::exception_ptr error_;
  const char* tag_end_ = nullptr;
  bool is_stopped_ = false;
  int depth_ = 0;
  bool has_root_ = false;
};

std::string_view value_of(const char** attributes, std::string_view key) {
  for (const char** at = attributes; *at != nullptr; at += 2) {
    if (is_word(at[0], key)) return at[1];
  }
  return {};
}

}  // namespace

std::string_view XmlTag::attribute(std::string_view key) const {
  return trimmed(value_of(attributes, key));
}

std::string XmlTag::text(std::string_view key) const {
  // Undoes the reading as Latin-1. A character that was escaped, and so is right already, either
  // has no byte or makes invalid UTF-8.
  const std::string_view given = value_of(attributes, key);
  std::string bytes;
  for (const char32_t code : code_points(given)) {
    if (code > 0xFF) return std::string(given);
    bytes += static_cast<char>(code);
  }
  return to_utf8(bytes);
}

std::uint64_t XmlTag::count(std::string_view key, std::uint64_t absent) const {
  const std::string_view given = attribute(key);
  if (given.empty()) return absent;
  const std::int64_t number = parse_integer(given).value_or(-1);
  if (number < 0) place.fail("{} is {}, which is not a count", key, excerpt(given));
  return number;
}

std::string_view read_xml(const DocumentPtr& document, const XmlHandler& handler) {
  return XmlReader(document, handler).read();
}

}  // namespace headrace::readers::vtk
