#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "headrace/errors.hpp"
#include "io/scratch.hpp"
#include "mesh/forms.hpp"
#include "support/expect_error.hpp"

namespace headrace::test {

/// A test that reads meshes from files that it writes.
class Files : public Scratch {
 protected:
  std::filesystem::path written(std::string_view bytes, const std::string& name) const {
    std::filesystem::remove(folder / name);  // Some file systems flush a file that is overwritten.
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  Mesh read(std::string_view bytes, const std::string& name = "mesh") const {
    return Mesh::from_file(written(bytes, name));
  }

  /// The message with which the file is refused.
  std::string refusal(std::string_view bytes, const std::string& name = "mesh") const {
    try {
      return "read as " + to_json(read(bytes, name).info());
    } catch (const InvalidInput& error) {
      return error.what();
    }
  }

  /// Expects the dart, with no repair and no warning.
  void expect_dart(std::string_view bytes, const std::string& name = "mesh") const {
    const Mesh mesh = read(bytes, name);
    EXPECT_EQ(mesh.info().triangles, 12);
    EXPECT_NEAR(mesh.info().area, dart_area, 1e-12);
    EXPECT_NEAR(mesh.info().volume.value_or(0), dart_volume, 1e-12);
    EXPECT_THAT(mesh.warnings(), ::testing::IsEmpty());
  }
};

}  // namespace headrace::test
