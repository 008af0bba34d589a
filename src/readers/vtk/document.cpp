#include "readers/vtk/document.hpp"

#include <algorithm>

#include "base/encodings.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "headrace/errors.hpp"
#include "readers/words.hpp"

namespace headrace::readers::vtk {

DocumentPtr open_document(const std::filesystem::path& path) {
  // A process may have only so many mappings, and an index may name thousands of small files.
  constexpr std::uint64_t least_mapped = 1 << 20;
  const std::string source = quoted_path(path);
  Input input(file_stream(path), source);
  if (input.peek(3) == "\x1F\x8B\x08") input = Input(gunzipped(std::move(input)), source);
  const auto decoded = std::make_shared<Input>(without_utf16(std::move(input)));
  std::error_code not_plain;
  const std::uint64_t size = std::filesystem::file_size(path, not_plain);

  Document document{"", source, path.parent_path(), decoded};
  if (!not_plain && size >= least_mapped && decoded->remaining() == size) {
    const File file(path);
    const std::shared_ptr<const char> mapping = file.map();
    document.bytes = {mapping.get(), file.size().value_or(0)};
    document.owner = mapping;
  } else {
    document.bytes = decoded->take_all();
  }
  document.bytes = without_byte_order_mark(document.bytes);
  return std::make_shared<const Document>(std::move(document));
}

DocumentPtr document_of(Input& input, const std::filesystem::path& folder) {
  return std::make_shared<const Document>(Document{input.take_all(), input.source(), folder});
}

std::string Place::text() const {
  const std::string_view before = document->bytes.substr(0, at - document->bytes.data());
  const bool is_binary = before.find('\0') != npos;
  const auto lines = [&] {
    return std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  };
  return fmt::format("{}, {} {}{}{}", document->source, is_binary ? "byte" : "line",
                     is_binary ? std::ssize(before) : lines() + 1, what.empty() ? "" : ", ", what);
}

void Place::throw_here(const std::string& message) const {
  throw InvalidInput(text() + ": " + message);
}

}  // namespace headrace::readers::vtk
