#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace headrace::cli {

/// The proof that an output in a folder is finished, which lets a later run skip that output. The
/// record is a text file, `.headrace/NAME.record` beside the output. It holds the options, and
/// hashes of the whole contents of the inputs and of the output.
class OutputRecord {
 public:
  /// Hashes the files that `input` reads. `options` is text for all else that affects the output.
  OutputRecord(std::filesystem::path output, const std::filesystem::path& input,
               std::string_view options);

  /// Whether the output is there, and was made from these contents and options.
  bool proves_finished() const;
  /// Calls `save`, which writes the output, and then writes the record. A file lock serializes runs
  /// that write the same output.
  void write(const std::function<void()>& save) const;

 private:
  /// The record's text, or nothing if an input or the output is not a readable regular file.
  std::optional<std::string> text() const;

  std::filesystem::path output_, path_;
  /// The record up to the output's hash.
  std::optional<std::string> recipe_;
};

}  // namespace headrace::cli
