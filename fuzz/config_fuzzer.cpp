// Each line is an override, which may hold interpolations. They are refused, or give a tree whose
// YAML reads back as the same.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "headrace/config.hpp"
#include "headrace/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace headrace::config;
  ComposeOptions options;
  options.store.add_schema("base", "{a: 1, b: [1.5], c any: {d: x}, e: {f str?: null}}");
  std::istringstream lines(std::string(reinterpret_cast<const char*>(data), size));
  for (std::string line; std::getline(lines, line);) options.overrides.push_back(line);
  std::string yaml;
  try {
    yaml = compose("", "base", options).to_yaml();
  } catch (const headrace::InvalidInput&) {
    return 0;
  }
  // YAML has no way to write stray bytes, or a key of over 1024 letters in this style.
  const bool fits = size < 150 && std::all_of(data, data + size, [](auto c) { return c < 128; });
  if (fits && Config::from_yaml(yaml).to_yaml() != yaml) std::abort();
  return 0;
}
