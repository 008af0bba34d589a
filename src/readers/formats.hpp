#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/input.hpp"
#include "readers/builder.hpp"
#include "readers/scalar.hpp"

// Each reader takes its file from the first byte, and throws InvalidInput if it is malformed.

namespace headrace::readers {

inline constexpr std::size_t stl_header_bytes = 84;
inline constexpr std::size_t stl_facet_bytes = 50;

inline std::uint32_t stl_facet_count(std::string_view header) {
  return load<std::uint32_t>(header.data() + stl_header_bytes - 4);
}

void read_binary_stl(Input& input, Builder& builder);
void read_ascii_stl(Input& input, Builder& builder);
void read_obj(Input& input, Builder& builder);
void read_ply(Input& input, Builder& builder);
void read_off(Input& input, Builder& builder);
void read_legacy_vtk(Input& input, Builder& builder);
void read_xml_vtk(Input& input, Builder& builder);
/// Both .gltf and .glb. It may read other files in or below `folder`.
void read_gltf(Input& input, Builder& builder, const std::filesystem::path& folder);

}  // namespace headrace::readers
