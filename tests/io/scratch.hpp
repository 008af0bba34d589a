#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "headrace/io.hpp"

namespace headrace::test {

template <class T>
Array column(const std::vector<T>& values) {
  return Array::copy_of<T>(values, {std::ssize(values), 1});
}

inline Batch batch_of(const std::vector<Batch::Entry>& entries) {
  Batch batch;
  for (const auto& [name, array] : entries) batch.set(name, array);
  return batch;
}

inline std::string contents_of(const std::filesystem::path& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

/// A test with an empty folder to save into.
class Scratch : public ::testing::Test {
 protected:
  Scratch() {
    std::string name = ::testing::TempDir() + "headrace-io-XXXXXX";
    folder = ::mkdtemp(name.data());
  }
  ~Scratch() override { std::filesystem::remove_all(folder); }

  std::string saved(const Batch& columns, const std::string& name,
                    const SaveOptions& options = {}) const {
    save(columns, folder / name, options);
    return contents_of(folder / name);
  }

  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  std::filesystem::path folder;
};

}  // namespace headrace::test
