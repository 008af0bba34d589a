#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace headrace::io {

/// XXH3, which is many times faster than a Fingerprint on large arrays. Hashes chain by `seed`.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

/// What hash_file gives for each path. A path that is listed several times is read once.
std::map<std::filesystem::path, std::optional<std::string>> hash_files(
    std::span<const std::filesystem::path> paths);

}  // namespace headrace::io
