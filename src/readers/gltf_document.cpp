#include "readers/gltf_document.hpp"

#include <algorithm>
#include <utility>

#include "base/encodings.hpp"
#include "base/text.hpp"
#include "readers/references.hpp"
#include "readers/scalar.hpp"
#include "readers/words.hpp"

namespace headrace::readers::gltf {
namespace {

namespace fs = std::filesystem;

/// The type, and the value that stands for 1 when it is normalised.
std::pair<Scalar, double> component_of(const Json& type) {
  using enum Scalar;
  // OpenGL's codes from GL_BYTE to GL_FLOAT, and GL_DOUBLE.
  constexpr std::array<std::pair<Scalar, double>, 7> types{
      {{i8, 127}, {u8, 255}, {i16, 32767}, {u16, 65535}, {i32, 1}, {u32, 1}, {f32, 1}}};
  const std::uint64_t code = type.count();
  if (code == 5130) return {f64, 1};
  if (code - 5120 >= types.size()) type.here().fail("{} is not a component type", code);
  return types[code - 5120];
}

}  // namespace

Document::Document(Input& input, fs::path folder)
    : input_(input), folder_(std::move(folder)), root_(input, split_glb(input.take_all())) {}

/// Gives the JSON, which in a .gltf is the whole file.
std::string_view Document::split_glb(std::string_view file) {
  if (!file.starts_with("glTF")) return file;
  if (file.size() < 20) input_.fail_cut_short("the GLB header");
  if (const auto version = load<std::uint32_t>(file.data() + 4); version != 2) {
    input_.fail("GLB version {} is not read; export glTF 2.0", version);
  }
  const auto length = load<std::uint32_t>(file.data() + 8);
  if (length > file.size()) input_.fail_cut_short(fmt::format("byte {}", length));
  std::string_view json;
  for (std::string_view rest = file.substr(12); rest.size() >= 8 && !binary_chunk_;) {
    const auto size = load<std::uint32_t>(&rest[0]);
    const std::string_view type = rest.substr(4, 4);
    if (size > rest.size() - 8) input_.fail_cut_short("the rest of a GLB chunk");
    if (type == "JSON") json = rest.substr(8, size);
    if (type.starts_with("BIN")) binary_chunk_ = rest.substr(8, size);
    rest.remove_prefix(8 + std::size_t{size});
  }
  if (json.empty()) input_.fail("the GLB has no JSON chunk, so it is damaged");
  return json;
}

fs::path Document::confined_path(const Json& uri) const {
  const std::string name = percent_decoded(uri.text());
  const bool has_scheme = name.find(':') < name.find('/');
  const auto path = has_scheme || name.starts_with('/') ? std::nullopt : file_within(folder_, name);
  if (!path) {
    uri.here().fail(
        "{} is outside the glTF's own folder, and only files in or below it are read; move the "
        "file there, or export GLB",
        excerpt(name));
  }
  if (!fs::is_regular_file(*path)) uri.here().fail("{} is not a plain file", excerpt(name));
  return *path;
}

std::set<fs::path> Document::buffer_files() const {
  std::set<fs::path> files;
  const Json buffers = root()["buffers"];
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const Json uri = buffers[i]["uri"];
    if (!uri || starts_with_word(uri.text(), "data:")) continue;
    try {
      confined_path(uri);
    } catch (const std::exception&) {
      continue;  // That is an error only if a mesh uses this buffer.
    }
    files.insert(folder_ / fs::path(percent_decoded(uri.text())).lexically_normal());
  }
  return files;
}

std::string_view Document::load_uri(const Json& uri) {
  std::string_view text = uri.text();
  if (!starts_with_word(text, "data:")) {
    const fs::path path = confined_path(uri);
    const auto [entry, is_new] = loaded_.try_emplace(path.string());
    if (is_new) {
      entry->second = Input(file_stream(path), input_.source()).take_all();
      loaded_bytes_ += entry->second.size();
    }
    return entry->second;
  }
  const std::size_t start = find_word(text.substr(0, 256), ";base64,");
  if (start == npos) uri.here().fail("a data URI must be in base64");
  text.remove_prefix(start + 8);
  std::string& bytes = loaded_[uri.here().place()];
  decode_base64(text, bytes);
  if (!text.empty()) uri.here().fail("the base64 is damaged at {}", excerpt(text));
  return bytes;
}

std::string_view Document::buffer(std::uint64_t index) {
  if (const auto known = buffers_.find(index); known != buffers_.end()) return known->second;
  const Json uri = root()["buffers"][index]["uri"];
  if (!uri && (index != 0 || !binary_chunk_)) uri.here().fail("this is missing");
  return buffers_[index] = uri ? load_uri(uri) : *binary_chunk_;
}

std::uint64_t Document::stored_bytes(const Json& accessor) {
  if (const Json view = accessor["bufferView"]) buffer(item("bufferViews", view)["buffer"].count());
  return input_.offset() + loaded_bytes_;
}

std::vector<double> Document::unpack(const Json& location, const Json& component_type,
                                     std::uint64_t count, std::size_t width, bool normalized) {
  const auto [type, one] = component_of(component_type);
  const Json view = item("bufferViews", location["bufferView"]);
  const auto slice = [](std::string_view bytes, const Json& place, double size) {
    const std::uint64_t offset = place["byteOffset"].count_or(0);
    if (static_cast<double>(offset) + size > static_cast<double>(bytes.size())) {
      place.here().fail("this needs {} bytes from byte {}, but the data is cut short at {}", size,
                        offset, bytes.size());
    }
    return bytes.substr(offset, static_cast<std::size_t>(size));
  };
  const std::size_t element = width * size_of(type);
  const std::uint64_t stride = std::max<std::uint64_t>(view["byteStride"].count_or(0), element);
  if (count == 0) return {};
  const std::string_view bytes = slice(
      slice(buffer(view["buffer"].count()), view, static_cast<double>(view["byteLength"].count())),
      location,
      static_cast<double>(count - 1) * static_cast<double>(stride) + static_cast<double>(element));

  std::vector<double> out(count * width);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < width; ++k) {
      const double value = load(type, bytes.data() + i * stride + k * size_of(type));
      out[i * width + k] = normalized && one != 1 ? std::max(value / one, -1.0) : value;
    }
  }
  return out;
}

std::vector<double> Document::values(const Json& accessor, std::size_t width) {
  const std::string type = width == 1 ? "SCALAR" : fmt::format("VEC{}", width);
  if (accessor["type"].text() != type) accessor["type"].here().fail("this must be {}", type);
  const std::uint64_t count = accessor["count"].count();
  const Json component_type = accessor["componentType"];
  const bool normalized = accessor["normalized"].is_true();
  std::vector<double> out = accessor["bufferView"]
                                ? unpack(accessor, component_type, count, width, normalized)
                                : std::vector<double>(count * width);
  if (const Json sparse = accessor["sparse"]) {
    const std::uint64_t changes = std::min(sparse["count"].count(), count);
    const Json indices = sparse["indices"];
    const auto places = unpack(indices, indices["componentType"], changes, 1, false);
    const auto changed = unpack(sparse["values"], component_type, changes, width, normalized);
    for (std::size_t i = 0; i < changes; ++i) {
      const auto place = static_cast<std::uint64_t>(whole(places[i]));
      if (place >= count) indices.here().fail("index {} is out of range", places[i]);
      std::copy_n(&changed[i * width], width, &out[place * width]);
    }
  }
  return out;
}

}  // namespace headrace::readers::gltf
