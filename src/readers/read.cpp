#include "readers/read.hpp"

#include <cerrno>
#include <new>

#include "base/encodings.hpp"
#include "base/text.hpp"
#include "headrace/errors.hpp"
#include "mesh/mesh_data.hpp"
#include "readers/formats.hpp"
#include "readers/gltf_document.hpp"
#include "readers/vtk/dataset.hpp"

namespace headrace::readers {
namespace {

struct Decoded {
  Input input;
  bool gzipped;
};

Decoded decoded(std::unique_ptr<Stream> stream, const std::filesystem::path& path) {
  const std::string source = quoted_path(path);
  Input input(std::move(stream), source);
  const bool gzipped = !fits_binary_stl(input) && input.peek(3) == "\x1F\x8B\x08";
  if (gzipped) input = Input(gunzipped(std::move(input)), source);
  if (!fits_binary_stl(input)) input = without_utf16(std::move(input));
  return {std::move(input), gzipped};
}

}  // namespace

std::set<std::filesystem::path> files_named_in(const std::filesystem::path& path) {
  Input input = decoded(file_stream(path), path).input;
  Reader* const reader = sniff(input, path);
  if (reader == read_gltf) return gltf::Document(input, path.parent_path()).buffer_files();
  if (reader != read_vtk || !vtk::is_index(input.peek(16384))) return {};
  return vtk::piece_files(vtk::document_of(input, path.parent_path()));
}

bool is_vtk_file(const std::filesystem::path& path) {
  Input input = decoded(file_stream(path), path).input;
  return sniff(input, path) == read_vtk;
}

mesh::Draft read_stream(std::unique_ptr<Stream> stream, const std::filesystem::path& path) {
  auto [input, gzipped] = decoded(std::move(stream), path);
  Builder builder(input);
  sniff(input, path)(input, builder, path.parent_path());
  mesh::Draft draft = std::move(builder).finish();
  // Only the checksum at its very end shows that gzip data is sound.
  while (gzipped && !input.take(65536).empty()) {
  }
  return draft;
}

}  // namespace headrace::readers

headrace::Mesh headrace::Mesh::from_file(const std::filesystem::path& path,
                                         const MeshOptions& options) {
  try {
    mesh::Draft draft = readers::read_stream(file_stream(path), path);
    return Mesh(std::make_shared<const Data>(prepared(std::move(draft), options)));
  } catch (const std::bad_alloc&) {
    throw FileError("read", path, ENOMEM);
  }
}
