#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace headrace::cli {

/// The proof that an output in a folder is finished, which lets a later run skip it. It is a text
/// file, `.headrace/NAME.record` beside the output, that holds the options and hashes of the whole
/// contents of the inputs and of the output.
class OutputRecord {
 public:
  /// Reads the files behind `input`. `options` is text for all else that decides the output.
  OutputRecord(std::filesystem::path output, const std::filesystem::path& input,
               std::string_view options);

  /// Whether the output is there, and was made from these contents and options.
  bool proves_finished() const;
  /// Calls `save`, which writes the output, and records that. Runs that write one output take
  /// turns.
  void write(const std::function<void()>& save) const;

 private:
  /// Nothing if an input or the output is not a plain file that can be read.
  std::optional<std::string> text() const;

  std::filesystem::path output_, path_;
  /// The record up to the output's hash.
  std::optional<std::string> recipe_;
};

}  // namespace headrace::cli
