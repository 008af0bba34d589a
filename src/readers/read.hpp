#pragma once

#include <filesystem>
#include <memory>
#include <set>

#include "base/stream.hpp"
#include "mesh/draft.hpp"

namespace headrace::readers {

/// Reads a mesh in any format, judged by its content and then by the extension of `path`, which
/// also names it in messages and locates the files that it refers to.
mesh::Draft read_stream(std::unique_ptr<Stream> stream, const std::filesystem::path& path);

/// The other files that Mesh::from_file would read, which are a glTF's buffers and a VTK index's
/// pieces. Throws as it does.
std::set<std::filesystem::path> files_named_in(const std::filesystem::path& path);

/// Whether Mesh::from_file would take the file for VTK. Throws as it does.
bool is_vtk_file(const std::filesystem::path& path);

}  // namespace headrace::readers
