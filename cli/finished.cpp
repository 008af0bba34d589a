#include "finished.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <string>

#include <fmt/format.h>
#include <sys/xattr.h>

namespace headrace::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* attribute = "user.headrace.recipe";

/// The format's version, and the recipe's FNV-1a hash, since an attribute has little room.
std::string record_of(std::string_view recipe) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : recipe) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("1 {:016x}", hash);
}

}  // namespace

bool is_finished(const fs::path& output, std::string_view recipe,
                 const std::vector<fs::path>& inputs) {
  std::error_code error;
  if (!fs::is_regular_file(output, error) || fs::file_size(output, error) == 0) return false;
  const auto written = fs::last_write_time(output, error);
  const auto is_newer = [&](const fs::path& input) {
    return fs::last_write_time(input, error) > written || error;
  };
  if (error || std::ranges::any_of(inputs, is_newer)) return false;

  std::array<char, 64> record{};
  const ssize_t length = ::getxattr(output.c_str(), attribute, record.data(), record.size());
  if (length < 0) return errno != ERANGE;
  return std::string_view(record.data(), length) == record_of(recipe);
}

void record_recipe(const fs::path& output, std::string_view recipe) {
  const std::string record = record_of(recipe);
  ::setxattr(output.c_str(), attribute, record.data(), record.size(), 0);
}

}  // namespace headrace::cli
