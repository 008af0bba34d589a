#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/input.hpp"
#include "readers/json.hpp"

namespace headrace::readers::gltf {

/// The JSON of a .gltf or .glb file, and the binary data behind its accessors.
class Document {
 public:
  /// Takes all of `input`. Other files may be read from `folder` or below it.
  Document(Input& input, std::filesystem::path folder);

  const Json& root() const { return root_; }
  /// The entry of the top-level array `list` whose number is `index`.
  Json item(std::string_view list, const Json& index) const { return root()[list][index.count()]; }

  /// The files that hold buffers.
  std::set<std::filesystem::path> buffer_files() const;

  /// Loads the buffer behind `accessor`, and gives the size of all the files read so far.
  std::uint64_t stored_bytes(const Json& accessor);

  /// Each element's `width` components, with normalised integers scaled. The caller has bounded
  /// the accessor's count, since one without a buffer view is that many zeros.
  std::vector<double> values(const Json& accessor, std::size_t width);

 private:
  std::string_view split_glb(std::string_view file);
  std::string_view buffer(std::uint64_t index);
  std::string_view load_uri(const Json& uri);
  std::filesystem::path confined_path(const Json& uri) const;
  std::vector<double> unpack(const Json& location, const Json& component_type, std::uint64_t count,
                             std::size_t width, bool normalized);

  Input& input_;
  std::filesystem::path folder_;
  std::optional<std::string_view> binary_chunk_;
  Json root_;
  std::map<std::uint64_t, std::string_view> buffers_;
  /// By real path or by the place of a data URI, so that a file named many times is read once.
  std::map<std::string, std::string> loaded_;
  std::uint64_t loaded_bytes_ = 0;
};

}  // namespace headrace::readers::gltf
