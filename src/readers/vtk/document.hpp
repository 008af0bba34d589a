#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/input.hpp"

namespace headrace::readers::vtk {

/// A whole file as bytes. Its arrays are decoded from it when they are needed, and share it.
struct Document {
  std::string_view bytes;
  /// How messages name it.
  std::string source;
  /// Where the files are that it refers to.
  std::filesystem::path folder{};
  std::shared_ptr<const void> owner{};
};

using DocumentPtr = std::shared_ptr<const Document>;

/// Maps the file, unless it is small, a pipe, gzipped or UTF-16. Throws FileError.
DocumentPtr open_document(const std::filesystem::path& path);

/// The rest of `input`, which it borrows.
DocumentPtr document_of(Input& input, const std::filesystem::path& folder);

/// A place in a document, for messages. Its line is counted only if one is needed.
struct Place {
  DocumentPtr document;
  const char* at;
  /// What is there, such as "the array 'p'". It may be empty.
  std::string what{};

  std::string text() const;

  /// Throws InvalidInput with a message that starts with `text()`.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    throw_here(fmt::format(message, std::forward<Args>(args)...));
  }

 private:
  [[noreturn]] void throw_here(const std::string& message) const;
};

}  // namespace headrace::readers::vtk
