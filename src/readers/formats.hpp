#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/input.hpp"
#include "readers/builder.hpp"
#include "readers/scalar.hpp"

namespace headrace::readers {

inline constexpr std::size_t stl_header_bytes = 84;
inline constexpr std::size_t stl_facet_bytes = 50;

inline std::uint32_t stl_facet_count(std::string_view header) {
  return load<std::uint32_t>(header.data() + stl_header_bytes - 4);
}

/// Takes a file from its first byte, and throws InvalidInput if it is malformed. Files that it
/// refers to, as a glTF or a VTK index does, must be in or below `folder`.
using Reader = void(Input& input, Builder& builder, const std::filesystem::path& folder);

Reader read_binary_stl, read_ascii_stl, read_obj, read_ply, read_off;
Reader read_vtk, read_gltf;

/// Whether the file is exactly as long as a binary STL with its count. That outweighs whatever
/// its first 80 bytes look like, for those are free text.
bool fits_binary_stl(Input& input);

/// "pump.stl" for both "pump.stl" and "scans/pump.stl.gz".
std::filesystem::path name_without_gz(const std::filesystem::path& path);

/// Chooses the reader by content, then by the extension of `path`, and takes a byte order mark off
/// text. Throws InvalidInput for any other file, saying what it is and what to do with it.
Reader* sniff(Input& input, const std::filesystem::path& path);

}  // namespace headrace::readers
