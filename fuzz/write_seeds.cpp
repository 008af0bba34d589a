// Writes the tests' fixtures into FOLDER/TARGET/, as each fuzzer's first inputs.

#include <filesystem>
#include <fstream>
#include <string>

#include "mesh/forms.hpp"
#include "readers/read.hpp"
#include "results/forms.hpp"

int main(int count, char** arguments) {
  using namespace headrace;
  if (count != 2) return 2;
  const auto write = [&](const std::string& target, const std::string& name,
                         const std::string& bytes) {
    const auto folder = std::filesystem::path(arguments[1]) / target;
    std::filesystem::create_directories(folder);
    std::ofstream(folder / name, std::ios::binary) << bytes;
  };
  for (const auto& [name, bytes, is_text] : test::all_forms()) {
    write(name.substr(name.find('.') + 1), name, bytes);
    write("any", name, bytes);
    write("any", name + ".gz", test::compressed(bytes, "gzip"));
    const std::string stored =
        Mesh::from_arrays(readers::read_stream(memory_stream(bytes), name).arrays).serialize();
    write("stored", name, stored.substr(0, stored.size() - 4));
    if (name.ends_with(".vtk") || name.ends_with(".vtp")) write("result", name, bytes);
  }
  for (const auto& [name, bytes] : test::result_forms()) {
    write(name.substr(name.find('.') + 1), name, bytes);
    write("result", name, bytes);
  }
}
