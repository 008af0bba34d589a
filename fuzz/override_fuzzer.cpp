// Each line is an override. They are refused, or give a tree whose YAML reads back as the same.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "config/override.hpp"
#include "headrace/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace headrace::config;
  static const Store store = [] {
    Store made;
    made.add_schema("base", "{a: 1, b: [1.5], c any: {d: x}, e: {f str?: null}, g dict(int): {}}");
    made.add("one", "{defaults: [_self_, /base@_global_], n: 1}", {.group = "group"});
    made.add("two", "{n: '${a}'}", {.group = "group"});
    return made;
  }();
  ComposeOptions options{.store = store};
  std::istringstream lines(std::string(reinterpret_cast<const char*>(data), size));
  std::string yaml;
  try {
    std::size_t jobs = 1;
    for (std::string line; std::getline(lines, line);) {
      jobs *= std::max<std::size_t>(parse_override(line).values.size(), 1);
      if (jobs > 8) return 0;  // More would only be slow.
      options.overrides.push_back(line);
    }
    yaml = sweep("", "base", options).back().to_yaml();
  } catch (const headrace::InvalidInput&) {
    return 0;
  }
  // YAML has no way to write stray bytes, or a key of over 1024 letters in this style.
  const bool fits = size < 150 && std::all_of(data, data + size, [](auto c) { return c < 128; });
  if (fits && Config::from_yaml(yaml).to_yaml() != yaml) std::abort();
  return 0;
}
