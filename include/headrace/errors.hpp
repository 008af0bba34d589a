#pragma once

#include <filesystem>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace headrace {

/// A bad argument or a malformed file. Python sees a ValueError.
class InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The system could not read or write a file. Python sees the OSError for `code()`.
class FileError : public std::system_error {
 public:
  /// `action` completes "cannot ...", as "read" and "write" do.
  FileError(const std::string& action, std::filesystem::path path, int error_number)
      : std::system_error(error_number, std::generic_category(),
                          "cannot " + action + " '" + path.string() + "'"),
        path_(std::move(path)) {}

  const std::filesystem::path& path() const noexcept { return path_; }

 private:
  std::filesystem::path path_;
};

/// A result would not fit in memory, and was not begun. Python sees a MemoryError.
class TooLarge : public std::bad_alloc {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing)
  explicit TooLarge(const std::string& message) : message_(message) {}

  const char* what() const noexcept override { return message_.what(); }

 private:
  /// A string that can be copied without throwing.
  std::runtime_error message_;
};

/// The region to be sampled is empty, or too small to be found.
class SamplingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace headrace
