#include "arguments.hpp"

#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "commands.hpp"
#include "headrace/errors.hpp"
#include "headrace/runtime.hpp"

namespace headrace::cli {
namespace {

template <class Number>
std::optional<Number> read_whole(const std::string& text) {
  const char* begin = text.data() + (text.starts_with('+') ? 1 : 0);
  Number number{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(begin, end, number);
  return result.ec == std::errc() && result.ptr == end ? std::optional(number) : std::nullopt;
}

[[noreturn]] void refuse(std::string_view option, std::string_view wanted, std::string_view text) {
  throw UsageError(fmt::format("{} needs {}, not '{}'", option, wanted, text));
}

}  // namespace

double parse_number(std::string_view option, const std::string& text) {
  const std::optional<double> number = read_whole<double>(text);
  if (!number || !std::isfinite(*number)) refuse(option, "a finite number", text);
  return *number;
}

std::int64_t parse_count(std::string_view option, const std::string& text, std::int64_t most) {
  const double number = read_whole<double>(text).value_or(0);
  if (!(number >= 1) || number != std::floor(number)) {
    refuse(option, "a count that is a positive whole number", text);
  }
  if (number > static_cast<double>(most)) refuse(option, fmt::format("at most {}", most), text);
  return static_cast<std::int64_t>(number);
}

std::uint64_t parse_seed(std::string_view option, const std::string& text) {
  const std::optional<std::uint64_t> seed = read_whole<std::uint64_t>(text);
  if (!seed) refuse(option, "a whole number from 0 to 2^64 - 1", text);
  return *seed;
}

std::vector<std::string> with_numbers_joined(const std::vector<std::string>& words,
                                             std::string_view option) {
  std::vector<std::string> result;
  bool joining = false;
  for (const std::string& word : words) {
    if (joining && read_whole<double>(word)) {
      result.back().append(result.back() == option ? "=" : " ").append(word);
    } else {
      joining = word.substr(0, word.find('=')) == option;
      result.push_back(word);
    }
  }
  return result;
}

CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& value_name,
                       const std::string& help,
                       const std::function<void(const std::string&)>& take) {
  const auto take_or_refuse = [name, take](const std::string& text) {
    try {
      take(text);
    } catch (const InvalidInput& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  return command.add_option_function<std::string>(name, take_or_refuse, help)
      ->type_name(value_name);
}

void add_mesh_options(CLI::App& command, MeshOptions& options) {
  command.add_flag_callback(
      "--no-repair", [&options] { options.repair = false; },
      "Take a mesh's faces as given, and join only equal vertices");
  add_value(command, "--nested", "KIND",
            "What a shell within a solid is, however it is wound: cavity or solid",
            [&options](const std::string& name) { options.nested = nested_named(name); });
}

void add_threads(CLI::App& command) {
  add_value(command, "--threads", "N", "Threads to use (default: all); never changes the result",
            [](const std::string& text) {
              set_num_threads(static_cast<int>(parse_count("--threads", text, 1 << 20)));
            });
}

}  // namespace headrace::cli
