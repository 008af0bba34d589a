#include "readers/references.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "headrace/errors.hpp"

namespace headrace::readers {

namespace fs = std::filesystem;

std::string percent_decoded(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    out += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  return out;
}

std::optional<fs::path> file_within(const fs::path& folder, std::string name) {
  if (name.find('\0') != std::string::npos) return std::nullopt;
  std::ranges::replace(name, '\\', '/');
  std::error_code error;
  const fs::path root = fs::canonical(folder.empty() ? "." : folder, error);
  if (error) throw FileError("read", folder, error.value());
  const auto lies_within = [&](const fs::path& path) {
    const fs::path relative = path.lexically_relative(root);
    return !relative.empty() && *relative.begin() != "..";
  };
  // The name is checked first, so that a message never tells whether a file outside exists.
  const fs::path named = (root / name).lexically_normal();
  if (!lies_within(named)) return std::nullopt;
  const fs::path real = fs::canonical(named, error);
  if (error) throw FileError("read", folder / printable(name), error.value());
  return lies_within(real) ? std::optional(real) : std::nullopt;
}

}  // namespace headrace::readers
