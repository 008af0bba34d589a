#include "base/encodings.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <new>
#include <utility>

#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>

namespace headrace {
namespace {

constexpr std::size_t chunk = 65536;

class GzipStream final : public Stream {
 public:
  explicit GzipStream(Input input) : input_(std::move(input)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&state_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&state_); }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;

  std::size_t read(std::span<char> out) override {
    const auto room = static_cast<uInt>(std::min(out.size(), 16 * chunk));
    state_.next_out = reinterpret_cast<Bytef*>(out.data());
    state_.avail_out = room;
    while (state_.avail_out == room && !ended_) step();
    given_ += room - state_.avail_out;
    if (given_ > most_expanded(input_.offset())) {
      input_.fail(
          "the gzip data expands past the limit of {} times, as a compression bomb does; if you "
          "trust the file, gunzip it first",
          most_expansion);
    }
    return room - state_.avail_out;
  }

 private:
  void step() {
    const std::string_view bytes = input_.peek(chunk / 4);
    state_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    state_.avail_in = static_cast<uInt>(bytes.size());
    const int status = inflate(&state_, Z_NO_FLUSH);
    input_.take(bytes.size() - state_.avail_in);
    if (status == Z_STREAM_END) {
      // pigz, bgzip and `cat` put members one after another.
      ended_ = input_.peek(2) != "\x1F\x8B";
      inflateReset(&state_);
    } else if (status == Z_MEM_ERROR) {
      throw std::bad_alloc();
    } else if (status != Z_OK) {
      input_.fail("the gzip data is {}; copy it again", bytes.empty() ? "cut short" : "damaged");
    }
  }

  Input input_;
  z_stream state_{};
  std::uint64_t given_ = 0;
  bool ended_ = false;
};

constexpr std::array<std::int8_t, 256> base64_values = [] {
  std::array<std::int8_t, 256> values{};
  values.fill(-1);
  for (std::size_t i = 0; i < base64_digits.size(); ++i) {
    values[static_cast<unsigned char>(base64_digits[i])] = static_cast<std::int8_t>(i);
  }
  return values;
}();

}  // namespace

std::uint64_t most_expanded(std::uint64_t stored) {
  return free_expansion_bytes + most_expansion * stored;
}

std::unique_ptr<Stream> gunzipped(Input input) {
  return std::make_unique<GzipStream>(std::move(input));
}

bool decompress(Codec codec, std::string_view block, std::span<char> out) {
  const auto* from = reinterpret_cast<const std::uint8_t*>(block.data());
  auto* to = reinterpret_cast<std::uint8_t*>(out.data());
  if (codec == Codec::zlib) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!state) throw std::bad_alloc();
    return libdeflate_zlib_decompress(state.get(), from, block.size(), to, out.size(), nullptr) ==
           LIBDEFLATE_SUCCESS;
  }
  if (codec == Codec::lz4) {
    if (block.size() > INT_MAX || out.size() > INT_MAX) return false;
    const auto size = static_cast<int>(out.size());
    return LZ4_decompress_safe(block.data(), out.data(), static_cast<int>(block.size()), size) ==
           size;
  }
  std::uint64_t most_memory = std::uint64_t{128} << 20;  // The strongest preset needs 65 MiB.
  std::size_t taken = 0;
  std::size_t given = 0;
  return lzma_stream_buffer_decode(&most_memory, 0, nullptr, from, &taken, block.size(), to, &given,
                                   out.size()) == LZMA_OK &&
         given == out.size();
}

bool decode_base64_groups(std::string_view digits, char* out) {
  // A foreign character's -1 sets the sign bit.
  std::int32_t all = 0;
  for (std::size_t i = 0; i + 4 <= digits.size(); i += 4, out += 3) {
    const auto value = [&](int k) -> std::int32_t {
      return base64_values[static_cast<unsigned char>(digits[i + k])];
    };
    const std::int32_t group = value(0) << 18 | value(1) << 12 | value(2) << 6 | value(3);
    all |= group;
    out[0] = static_cast<char>(group >> 16);
    out[1] = static_cast<char>(group >> 8);
    out[2] = static_cast<char>(group);
  }
  return all >= 0;
}

void decode_base64(std::string_view& text, std::string& out, std::size_t size) {
  std::uint32_t bits = 0;
  int held = 0;
  for (; !text.empty() && (held != 0 || out.size() < size); text.remove_prefix(1)) {
    const char digit = text.front();
    if (const std::int8_t value = base64_values[static_cast<unsigned char>(digit)]; value >= 0) {
      bits = bits << 6 | static_cast<std::uint8_t>(value);
      held += 6;
      if (held < 8) continue;
      held -= 8;
      out += static_cast<char>(bits >> held);
    } else if (digit == '=') {
      held = 0;
    } else if (static_cast<unsigned char>(digit) > ' ') {
      return;
    }
  }
}

}  // namespace headrace
