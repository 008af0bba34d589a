#include "readers/xml.hpp"

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <optional>

#include <expat.h>

#include "base/progress.hpp"
#include "mesh/limits.hpp"
#include "readers/words.hpp"

namespace headrace::readers {
namespace {

class XmlReader {
 public:
  XmlReader(Input& input, const XmlHandler& handler) : input_(input), handler_(handler) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          guard(self, [&](XmlReader& reader) { reader.open(name, attributes); });
        },
        [](void* self, const char*) { --static_cast<XmlReader*>(self)->depth_; });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      guard(self, [&](XmlReader& reader) {
        reader.handler_.on_text({text, static_cast<std::size_t>(size)}, reader.depth_ - 1);
      });
    });
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), [](void* self, const char*, const char*, const char*, int has_subset) {
          guard(self, [&](XmlReader& reader) {
            reader.point_at_line();
            if (has_subset != 0) reader.input_.fail("XML that declares entities is not read");
          });
        });
  }

  void read() {
    // XML allows nothing before its declaration, but editors put blank lines there.
    for (std::string_view next; !(next = input_.peek(1)).empty() && is_space(next[0]);) {
      if (input_.take(1) == "\n") ++lines_before_;
    }
    // Expat scans an unfinished token again with each chunk, so chunks grow with the file. It may
    // report a tag several chunks late, so no bytes are taken until the place to stop is known.
    std::size_t done = 0;
    for (bool last = false; !last;) {
      const std::size_t size = std::clamp<std::size_t>(done, 1 << 16, 1 << 25);
      const std::string_view chunk = input_.peek(done + size).substr(done);
      done += chunk.size();
      report_progress("reading", 0);
      last = chunk.empty();
      const XML_Status status =
          XML_Parse(parser_.get(), chunk.data(), static_cast<int>(chunk.size()), int{last});
      if (error_) std::rethrow_exception(error_);
      if (stop_at_) {
        input_.take(*stop_at_);
        return;
      }
      if (status != XML_STATUS_OK) {
        if (depth_ == 0 && has_root_) return;  // Padding may follow the root.
        refuse(last);
      }
    }
  }

 private:
  /// No exception may pass through the C library.
  template <class Action>
  static void guard(void* self, const Action& action) {
    auto& reader = *static_cast<XmlReader*>(self);
    if (reader.error_ || reader.stop_at_) return;
    try {
      action(reader);
    } catch (...) {
      reader.error_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  std::uint64_t point_at_line() {
    const std::uint64_t line = lines_before_ + XML_GetCurrentLineNumber(parser_.get());
    input_.point_at(fmt::format("line {}", line));
    return line;
  }

  void open(const char* name, const char** attributes) {
    const std::uint64_t line = point_at_line();
    has_root_ = true;
    if (depth_ == mesh::limits::nesting) {
      input_.fail("the XML is nested deeper than the limit of {} levels", mesh::limits::nesting);
    }
    if (handler_.on_tag({name, depth_++, line, attributes})) return;
    stop_at_ = XML_GetCurrentByteIndex(parser_.get()) + XML_GetCurrentByteCount(parser_.get());
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  [[noreturn]] void refuse(bool at_end) {
    const XML_Error code = XML_GetErrorCode(parser_.get());
    if (code == XML_ERROR_NO_MEMORY) throw std::bad_alloc();
    point_at_line();
    if (at_end) input_.fail_cut_short("a closing tag");
    input_.fail("the XML is malformed: {}", XML_ErrorString(code));
  }

  Input& input_;
  const XmlHandler& handler_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("ISO-8859-1"),
                                                                  XML_ParserFree};
  std::exception_ptr error_;
  std::optional<std::uint64_t> stop_at_;
  std::uint64_t lines_before_ = 0;
  int depth_ = 0;
  bool has_root_ = false;
};

}  // namespace

std::string_view XmlTag::attribute(std::string_view key) const {
  for (const char** at = attributes; *at != nullptr; at += 2) {
    if (is_word(at[0], key)) return trimmed(at[1]);
  }
  return {};
}

void read_xml(Input& input, const XmlHandler& handler) { XmlReader(input, handler).read(); }

}  // namespace headrace::readers
