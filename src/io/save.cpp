#include <algorithm>
#include <array>
#include <string>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "headrace/io.hpp"
#include "io/formats.hpp"
#include "io/table.hpp"

namespace headrace {
namespace {

struct Format {
  std::string_view extension;
  void (*write)(const io::Contents&, io::AtomicFile&);
};

constexpr std::array<Format, 5> formats{{{".npz", io::write_npz},
                                         {".vtp", io::write_vtp},
                                         {".csv", io::write_csv},
                                         {".ply", io::write_ply},
                                         {".png", io::write_png}}};

const Format& format_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  const auto found = std::ranges::find(formats, extension, &Format::extension);
  if (found == formats.end()) {
    fail("'{}' names no known format; end it in .npz, .vtp, .csv, .ply or .png", path.string());
  }
  return *found;
}

}  // namespace

void check_save_path(const std::filesystem::path& path) {
  format_of(path);
  io::writable_target(path);
}

void save(const Batch& columns, const std::filesystem::path& path, const SaveOptions& options) {
  const Format& format = format_of(path);
  io::AtomicFile file(path);
  try {
    format.write({columns.to_host(), io::checked_row_count(columns), options}, file);
  } catch (const InvalidInput& error) {
    fail("cannot save '{}': {}", path.string(), error.what());
  }
  report_progress("writing", 1);  // The last chance to cancel.
  file.commit();
}

}  // namespace headrace
