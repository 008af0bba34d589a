#pragma once

#include <cstdint>
#include <filesystem>

#include "base/input.hpp"

namespace headrace::readers {

enum class Format : std::uint8_t {
  binary_stl,
  ascii_stl,
  obj,
  ply,
  off,
  legacy_vtk,
  xml_vtk,
  gltf,
};

/// Whether the file is exactly as long as a binary STL with its count. That outweighs whatever
/// its first 80 bytes look like, for those are free text.
bool fits_binary_stl(Input& input);

/// Judges by content, then by the extension of `path`, and takes a byte order mark off text.
/// Throws InvalidInput for anything else, saying what it is and what to do with it.
Format sniff(Input& input, const std::filesystem::path& path);

}  // namespace headrace::readers
