#include "finished.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <memory>
#include <utility>

#include <fmt/format.h>
#include <sys/file.h>

#include "headrace/errors.hpp"
#include "headrace/io.hpp"
#include "headrace/runtime.hpp"
#include "headrace/shape_file.hpp"

namespace headrace::cli {
namespace {

namespace fs = std::filesystem;

constexpr int record_version = 1;

std::optional<std::string> recipe_of(const fs::path& input, std::string_view options) {
  std::string recipe = fmt::format("headrace sample record {}\nrelease {}\noptions {}\n",
                                   record_version, version(), options);
  for (const fs::path& file : input_files(input)) {
    const std::optional<std::string> hash = hash_file(file);
    if (!hash) return std::nullopt;
    recipe += fmt::format("input {} {}\n", *hash, file.filename().string());
  }
  return recipe;
}

}  // namespace

OutputRecord::OutputRecord(fs::path output, const fs::path& input, std::string_view options)
    : output_(std::move(output)),
      path_(output_.parent_path() / ".headrace" / (output_.filename().string() + ".record")),
      recipe_(recipe_of(input, options)) {}

std::optional<std::string> OutputRecord::text() const {
  const std::optional<std::string> hash = recipe_ ? hash_file(output_) : std::nullopt;
  if (!hash) return std::nullopt;
  return fmt::format("{}output {}\n", *recipe_, *hash);
}

bool OutputRecord::proves_finished() const {
  std::ifstream file(path_, std::ios::binary);
  const std::string found(std::istreambuf_iterator<char>(file), {});
  return recipe_ && found.starts_with(*recipe_) && found == text();
}

void OutputRecord::write(const std::function<void()>& save) const {
  std::error_code error;
  fs::create_directory(path_.parent_path(), error);
  if (error) throw FileError("make the folder", path_.parent_path(), error.value());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(std::fopen(path_.c_str(), "ae"),
                                                             std::fclose);
  if (!lock) throw FileError("write", path_, errno);
  // Without the lock, another run's output could be hashed into this record.
  ::flock(::fileno(lock.get()), LOCK_EX);
  save();
  // A record that is truncated or left stale by a killed run matches no output.
  if (!(std::ofstream(path_, std::ios::binary) << text().value_or("") << std::flush)) {
    throw FileError("write", path_, errno);
  }
}

}  // namespace headrace::cli
