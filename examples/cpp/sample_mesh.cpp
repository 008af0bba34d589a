// Draws training points inside a mesh, integrates over them, and saves them.

#include <cstddef>
#include <exception>
#include <iostream>

#include <headrace/headrace.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: sample_mesh MESH OUTPUT\n";
    return 2;
  }
  const headrace::Mesh mesh = headrace::Mesh::from_file(argv[1]);
  for (const auto& warning : mesh.warnings()) std::cerr << "warning: " << warning << '\n';

  const headrace::Shape solid = headrace::tessellation(mesh);
  const headrace::Batch points =
      headrace::sample_interior(solid, 100'000, {.compute_sdf_derivatives = true, .seed = 1});

  // `area` is each point's weight in an integral.
  const auto sdf = points.at("sdf").values<double>();
  const auto weights = points.at("area").values<double>();
  double volume = 0;
  double depth = 0;
  for (std::size_t i = 0; i < sdf.size(); ++i) {
    volume += weights[i];
    depth += weights[i] * sdf[i];
  }
  std::cout << "volume " << volume << ", mean depth " << depth / volume << '\n';

  headrace::save(points, argv[2], {.shape = solid});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
