#include "base/fail.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "headrace/io.hpp"
#include "io/npz.hpp"
#include "io/table.hpp"
#include "picture/views.hpp"

namespace headrace {
namespace {

std::string format_of(const std::filesystem::path& path) {
  std::string extension = lower_case(path.extension().string());
  if (!is_one_of(extension, {".npz", ".vtp", ".csv", ".ply", ".png"})) {
    fail("'{}' names no known format; end it in .npz, .vtp, .csv, .ply or .png", path.string());
  }
  return extension;
}

}  // namespace

void check_save_path(const std::filesystem::path& path) {
  format_of(path);
  io::writable_target(path);
}

std::string picture_of(const Shape& shape) { return picture::render_png(shape); }

void save(const Batch& columns, const std::filesystem::path& path, const SaveOptions& options) {
  const std::string format = format_of(path);
  io::AtomicFile file(path);
  try {
    io::check_table(columns);
    const Batch host = columns.to_host();
    if (format == ".npz") io::write_npz(host, file);
    if (format == ".vtp") io::write_vtp(host, file);
    if (format == ".csv") io::write_csv(host, file);
    if (format == ".ply") io::write_ply(host, file);
    if (format == ".png") file.write(picture::render_png(host, options.shape));
  } catch (const InvalidInput& error) {
    fail("cannot save '{}': {}", path.string(), error.what());
  }
  report_progress("writing", 1);  // The last chance to cancel.
  file.commit();
}

}  // namespace headrace
