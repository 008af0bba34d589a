#include "outputs.hpp"

#include <map>
#include <utility>

#include <fmt/format.h>
#include <strings.h>
#include <sys/stat.h>

#include "commands.hpp"
#include "headrace/errors.hpp"
#include "headrace/io.hpp"

namespace headrace::cli {
namespace {

namespace fs = std::filesystem;

/// The reason why `path` names no known format, or nothing if it does name one.
std::optional<std::string> format_fault(const fs::path& path) {
  try {
    check_save_path(path);
  } catch (const InvalidInput& error) {
    return error.what();
  } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): its folder may be still to come.
  }
  return std::nullopt;
}

bool means_folder(const fs::path& output, std::size_t inputs) {
  std::error_code unknown;
  if (!output.has_extension() || fs::is_directory(output, unknown)) return true;
  if (inputs == 1) return false;
  if (format_fault(output)) return true;
  throw UsageError(fmt::format("{} inputs cannot go to the one file '{}'; give -o a folder", inputs,
                               output.string()));
}

/// "pump" for "pump.stl" and for "pump.stl.gz".
std::string base_name(const fs::path& input) {
  const bool is_gzipped = strcasecmp(input.extension().c_str(), ".gz") == 0;
  return (is_gzipped ? input.stem() : input).stem().string();
}

void require_distinct(const std::vector<std::string>& inputs,
                      const std::vector<fs::path>& outputs) {
  std::map<fs::path, std::size_t> first_with;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto [first, fresh] = first_with.emplace(outputs[i], i);
    if (!fresh) {
      throw UsageError(
          fmt::format("'{}' and '{}' would both go to '{}'; rename one, or run them apart",
                      inputs[first->second], inputs[i], outputs[i].string()));
    }
  }
}

/// A file's device and inode, which all links to it share. Nothing if there is no such file.
std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
  std::error_code unknown;
  struct stat status{};
  // The path is resolved first, since it may pass through a folder that does not exist yet.
  const fs::path resolved = fs::weakly_canonical(path, unknown);
  if (::stat(resolved.c_str(), &status) != 0) return std::nullopt;
  return std::pair{status.st_dev, status.st_ino};
}

}  // namespace

void require_inputs_spared(const std::vector<std::string>& inputs,
                           const std::vector<fs::path>& outputs) {
  std::map<std::pair<dev_t, ino_t>, std::string> input_with;
  for (const std::string& input : inputs) {
    if (const auto identity = identity_of(input)) input_with.emplace(*identity, input);
  }
  for (const fs::path& output : outputs) {
    if (const auto identity = identity_of(output); identity && input_with.contains(*identity)) {
      throw UsageError(fmt::format("writing '{}' would overwrite the input '{}'; choose another -o",
                                   output.string(), input_with.at(*identity)));
    }
  }
}

std::vector<fs::path> plan_outputs(const std::vector<std::string>& inputs, const fs::path& output,
                                   const std::optional<std::string>& format) {
  if (output.empty()) throw UsageError("-o needs the name of a file or a folder");
  const bool folder = means_folder(output, inputs.size());
  std::vector<fs::path> outputs;
  outputs.reserve(inputs.size());
  for (const std::string& input : inputs) {
    outputs.push_back(folder ? output / (base_name(input) + '.' + format.value_or("npz")) : output);
  }
  if (!folder) {
    if (const auto fault = format_fault(output)) {
      throw UsageError(*fault + ", or in / for a folder");
    }
    if (format && output.extension() != '.' + *format) {
      throw UsageError(fmt::format("--format {} does not match the file '{}'; it is for folders",
                                   *format, output.string()));
    }
  }
  require_distinct(inputs, outputs);
  require_inputs_spared(inputs, outputs);

  std::error_code error;
  if (folder) fs::create_directories(output, error);
  if (error) throw FileError("make the folder", output, error.value());
  return outputs;
}

}  // namespace headrace::cli
