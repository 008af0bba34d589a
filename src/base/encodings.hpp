#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/input.hpp"
#include "base/stream.hpp"

namespace headrace {

/// Compression and instancing may always give `free_expansion_bytes`, and past that
/// `most_expansion` bytes for each one stored. Text meshes of regular grids compress about 50
/// times; bombs, 1,000 and more.
inline constexpr std::uint64_t free_expansion_bytes = std::uint64_t{64} << 20;
inline constexpr std::uint64_t most_expansion = 200;

/// The content of a gzip file. It throws once it has grown past the limit of expansion.
std::unique_ptr<Stream> gunzipped(Input input);

/// The most bytes that `stored` compressed bytes may expand to.
std::uint64_t most_expanded(std::uint64_t stored);

enum class Codec : std::uint8_t { zlib, lz4, lzma };

/// False unless `block` is valid and fills `out` exactly.
bool decompress(Codec codec, std::string_view block, std::span<char> out);

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Decodes each whole group of four digits to three bytes at `out`, several times faster than
/// `decode_base64`. False if any character is not a digit.
bool decode_base64_groups(std::string_view digits, char* out);

/// Decodes base64 from the front of `text` until `out` has `size` bytes or up to two more, the
/// text ends, or a foreign character comes. Spaces, and padding between pieces, are passed over.
void decode_base64(std::string_view& text, std::string& out, std::size_t size = std::string::npos);

}  // namespace headrace
