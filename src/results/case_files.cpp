#include "results/case_files.hpp"

#include <utility>

#include "base/fail.hpp"
#include "headrace/shape_file.hpp"
#include "io/glob.hpp"
#include "io/hash.hpp"
#include "pipeline/fingerprint.hpp"
#include "shape/node.hpp"

namespace headrace::results {

namespace fs = std::filesystem;

std::vector<fs::path> result_files(const std::vector<fs::path>& patterns) {
  if (patterns.empty()) fail("there are no results; give at least one path or pattern");
  std::vector<fs::path> files;
  for (const fs::path& pattern : patterns) {
    if (pattern.empty()) fail("a path is empty; give the name of a result");
    std::ranges::copy(io::files_matching(fs::current_path(), pattern, "*.vtu"),
                      std::back_inserter(files));
  }
  return files;
}

Bodies::Bodies(std::optional<ShapeOrPath> distance_to, std::int64_t cache_bytes)
    : distance_to_(std::move(distance_to)), cache_(cache_bytes, {}, true) {
  const auto* const name = distance_to_ ? std::get_if<fs::path>(&*distance_to_) : nullptr;
  if (name != nullptr && name->empty())
    fail("distance_to is empty; give a shape, or a file's name");
}

std::optional<fs::path> Bodies::file_beside(const fs::path& result) const {
  const auto* const name = distance_to_ ? std::get_if<fs::path>(&*distance_to_) : nullptr;
  if (name == nullptr) return std::nullopt;
  const std::set<fs::path> found = io::files_matching(result.parent_path(), *name, "*.stl");
  if (found.size() > 1) {
    fail(
        "distance_to '{}' matches {} files, such as '{}' and '{}'; narrow it to one, or join them "
        "in a shape file or a .vtm",
        name->string(), found.size(), found.begin()->string(), found.rbegin()->string());
  }
  return *found.begin();
}

std::optional<Shape> Bodies::beside(const fs::path& result,
                                    const WarningHandler& on_warning) const {
  if (!distance_to_) return std::nullopt;
  const std::optional<fs::path> file = file_beside(result);
  if (!file) return std::get<Shape>(*distance_to_);
  const auto loaded = cache_.get(*file);
  for (const std::string& warning : loaded->warnings) {
    if (on_warning) on_warning({ItemWarning::Kind::repaired, warning});
  }
  return loaded->shape;
}

std::vector<fs::path> Bodies::inputs_of(const fs::path& result) const {
  std::vector<fs::path> files = input_files(result);
  if (const auto body = file_beside(result))
    std::ranges::copy(input_files(*body), std::back_inserter(files));
  return files;
}

std::uint64_t Bodies::fingerprint() const {
  if (!distance_to_) return 0;
  if (const auto* shape = std::get_if<Shape>(&*distance_to_))
    return io::hash_bytes(shape::geometry_bytes(*shape));
  // The folder of a body that all cases share may move.
  const auto& name = std::get<fs::path>(*distance_to_);
  return io::hash_bytes((name.is_absolute() ? name.filename() : name).native());
}

std::uint64_t fingerprint_of(const ResultOptions& read, At at, DType dtype, const Bodies& bodies) {
  pipeline::Fingerprint print("rows", name_of(at), name_of(dtype), read.block, bodies.fingerprint(),
                              read.fields.has_value());
  for (const auto& [name, stored] : read.fields.value_or(std::vector<FieldChoice>())) {
    print.add(name);
    print.add(stored);
  }
  return print.bits();
}

std::uint64_t hash_contents(const std::vector<fs::path>& files) {
  const auto hashes = io::hash_files(files);
  pipeline::Fingerprint print;
  for (const fs::path& file : files) print.add(hashes.at(file).value_or(""));
  return print.bits();
}

}  // namespace headrace::results
