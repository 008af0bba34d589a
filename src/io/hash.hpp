#pragma once

#include <cstdint>
#include <string_view>

namespace headrace::io {

/// XXH3, which is many times faster than a Fingerprint on large arrays. Hashes chain by `seed`.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace headrace::io
