#include "io/glob.hpp"

#include <algorithm>
#include <cerrno>
#include <vector>

#include <fnmatch.h>

#include "base/fail.hpp"

namespace headrace::io {
namespace {

namespace fs = std::filesystem;

void match(const fs::path& at, std::span<const fs::path> parts, std::set<fs::path>& found) {
  std::error_code absent;
  if (parts.empty()) {
    // A broken link counts as a match, so that making its item reports it.
    const bool is_broken_link = fs::is_symlink(at, absent) && !fs::exists(at, absent);
    if (is_broken_link || fs::is_regular_file(at, absent)) found.insert(at);
    return;
  }
  if (fs::exists(at / parts[0], absent)) {  // A literal name may hold brackets.
    match(at / parts[0], parts.subspan(1), found);
    return;
  }
  const bool is_deep = parts[0] == "**";
  if (is_deep) match(at, parts.subspan(1), found);
  std::error_code error;
  const fs::directory_iterator entries(at, error);
  if (error && fs::is_directory(at, absent)) throw FileError("search", at, error.value());
  for (const fs::directory_entry& entry : entries) {
    if (::fnmatch(parts[0].c_str(), entry.path().filename().c_str(), FNM_PERIOD) != 0) continue;
    if (is_deep && entry.is_symlink(absent) && entry.is_directory(absent)) continue;  // Loops.
    match(entry, parts.subspan(is_deep ? 0 : 1), found);
  }
}

}  // namespace

std::set<fs::path> files_matching(const fs::path& folder, const fs::path& pattern,
                                  std::string_view example) {
  std::set<fs::path> found;
  match(folder, std::vector<fs::path>(pattern.begin(), pattern.end()), found);
  if (!found.empty()) return found;
  const fs::path whole = (folder / pattern).lexically_normal();
  std::error_code absent;
  if (fs::is_directory(whole, absent)) {
    fail("'{}' is a folder; name its files, as in '{}'", whole.string(),
         (pattern / example).string());
  }
  if (pattern.native().find_first_of("*?[") == std::string::npos)
    throw FileError("read", whole, ENOENT);
  fail("no file matches '{}'", whole.string());
}

std::size_t shared_folder_length(std::span<const fs::path> paths) {
  if (paths.empty()) return 0;
  std::string_view shared = paths[0].native();
  for (const fs::path& path : paths)
    shared = {shared.begin(), std::ranges::mismatch(shared, path.native()).in1};
  return shared.rfind('/') + 1;
}

}  // namespace headrace::io
