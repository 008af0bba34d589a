#include "readers/read.hpp"

#include "base/encodings.hpp"
#include "base/text.hpp"
#include "readers/formats.hpp"
#include "readers/gltf_document.hpp"
#include "readers/sniff.hpp"

namespace headrace::mesh {
namespace {

void read_as(Format format, Input& input, Builder& builder, const std::filesystem::path& path) {
  switch (format) {
    case Format::binary_stl:
      return read_binary_stl(input, builder);
    case Format::ascii_stl:
      return read_ascii_stl(input, builder);
    case Format::obj:
      return read_obj(input, builder);
    case Format::ply:
      return read_ply(input, builder);
    case Format::off:
      return read_off(input, builder);
    case Format::legacy_vtk:
      return read_legacy_vtk(input, builder);
    case Format::xml_vtk:
      return read_xml_vtk(input, builder);
    case Format::gltf:
      return read_gltf(input, builder, path.parent_path());
  }
}

struct Decoded {
  Input input;
  bool gzipped;
};

Decoded decoded(std::unique_ptr<Stream> stream, const std::filesystem::path& path) {
  const std::string source = fmt::format("'{}'", printable(path.string()));
  Input input(std::move(stream), source);
  const bool gzipped = !fits_binary_stl(input) && input.peek(3) == "\x1F\x8B\x08";
  if (gzipped) input = Input(gunzipped(std::move(input)), source);
  if (!fits_binary_stl(input)) input = without_utf16(std::move(input));
  return {std::move(input), gzipped};
}

}  // namespace

std::set<std::filesystem::path> files_named_in(const std::filesystem::path& path) {
  Input input = decoded(file_stream(path), path).input;
  if (sniff(input, path) != Format::gltf) return {};
  return gltf::Document(input, path.parent_path()).buffer_files();
}

Draft read_stream(std::unique_ptr<Stream> stream, const std::filesystem::path& path) {
  auto [input, gzipped] = decoded(std::move(stream), path);
  Builder builder(input);
  read_as(sniff(input, path), input, builder, path);
  Draft draft = std::move(builder).finish();
  // Only the checksum at its very end shows that gzip data is sound.
  while (gzipped && !input.take(65536).empty()) {
  }
  return draft;
}

}  // namespace headrace::mesh
