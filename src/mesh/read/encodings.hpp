#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "mesh/read/input.hpp"
#include "mesh/read/stream.hpp"

namespace headrace::mesh {

/// The content of a gzip file. It throws once it has grown past the limit of expansion.
std::unique_ptr<Stream> gunzipped(Input input);

/// Whether a file that starts with `head` is UTF-16 text, with or without a byte order mark.
bool is_utf16(std::string_view head);
/// Such a file as UTF-8.
std::unique_ptr<Stream> from_utf16(Input input);

/// The most bytes that `stored` compressed ones may give.
std::uint64_t most_expanded(std::uint64_t stored);

enum class Codec : std::uint8_t { zlib, lz4, lzma };

/// False unless `block` is sound and fills `out` exactly.
bool decompress(Codec codec, std::string_view block, std::span<char> out);

/// Decodes base64 from the front of `text` until `out` has `size` bytes or up to two more, the
/// text ends, or a foreign character comes. Spaces, and padding between pieces, are passed over.
void decode_base64(std::string_view& text, std::string& out, std::size_t size = std::string::npos);

}  // namespace headrace::mesh
