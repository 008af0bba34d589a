// The lines are the texts of the keys a, b, c..., which may refer to each other and to a few fixed
// values. They are refused or resolved, and text without an interpolation stays as it is.

#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "config/resolve.hpp"
#include "headrace/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace headrace::config;
  static const Value fixed =
      value_of(*parse_yaml(R"({x: 1, y: [2.5, '${z.k}'], z: {k: x, m: "???", r: '${.k}'}})", "-"));
  Value root = fixed;
  std::istringstream lines(std::string(reinterpret_cast<const char*>(data), size));
  std::string line;
  for (char key = 'a'; key < 'x' && std::getline(lines, line); ++key) {
    root.add({key}, text_value(line, root.place));
  }
  try {
    const Value result = resolved(root);
    for (const Member& member : root.members) {
      if (member.value.is_interpolation()) continue;
      if (result.child(member.key)->text != member.value.text) std::abort();
    }
  } catch (const headrace::InvalidInput&) {
    return 0;
  }
  return 0;
}
