#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/encodings.hpp"
#include "cells/values.hpp"
#include "readers/vtk/document.hpp"

// VTK's encodings of an array, each with random access. Making one checks that all its data is
// there. What is wrong within the data is found when that is read.

namespace headrace::readers::vtk {

using BytesPtr = std::shared_ptr<const cells::Bytes>;

/// Numbers as text are found again from every so many.
inline constexpr std::size_t words_between_marks = 4096;

/// The `count` numbers in `text`, as `type`. `marks` has the start of every
/// `words_between_marks`-th, from the first on.
BytesPtr text_bytes(std::string_view text, std::vector<const char*> marks, std::uint64_t count,
                    Scalar type, Place place);
/// The same for all the words of `text`.
BytesPtr text_bytes(std::string_view text, Scalar type, Place place);

/// The first `size` bytes that `text` encodes, which may have spaces and padding anywhere.
BytesPtr base64_bytes(std::string_view text, std::uint64_t size, Place place);

/// Blocks that were compressed one by one. All but the last expand to `block_size` bytes.
struct CompressedBlocks {
  Codec codec;
  BytesPtr stored;
  /// Where each block starts in `stored`, and where the last one ends.
  std::vector<std::uint64_t> starts;
  std::uint64_t block_size;
};
BytesPtr expanded_bytes(CompressedBlocks blocks, std::uint64_t size, Place place);

/// `size` bytes of `whole`, from `offset` on.
BytesPtr part_of(BytesPtr whole, std::uint64_t offset, std::uint64_t size);

/// A byte for each of the first `count` bits, the highest bit of a byte first.
BytesPtr unpacked_bits(const cells::Bytes& bits, std::uint64_t count);

}  // namespace headrace::readers::vtk
