#include "io/writer.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "headrace/runtime.hpp"

namespace headrace::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 20;
constexpr std::size_t most_blocks_at_once = 64;

}  // namespace

void Writer::encode(std::size_t items, std::size_t item_bytes, const Encoder& encoder) {
  const std::size_t grain = 3 * std::max<std::size_t>(1, block_bytes / item_bytes / 3);
  const std::size_t at_once = std::min(most_blocks_at_once, std::size_t{2} * get_num_threads());
  std::vector<std::vector<char>> buffers(at_once);
  std::vector<std::string_view> blocks(at_once);
  for (std::size_t first = 0; first < items; first += at_once * grain) {
    const std::size_t count = std::min(items - first, at_once * grain);
    {
      const Watcher unwatched({});  // Progress is that of the file, not of these few blocks.
      parallel_ranges("writing", count, grain, [&](std::size_t begin, std::size_t end) {
        std::vector<char>& buffer = buffers[begin / grain];
        buffer.resize((end - begin + 2) * item_bytes);
        blocks[begin / grain] = {buffer.data(), encoder(first + begin, first + end, buffer.data())};
      });
    }
    for (std::size_t i = 0; i * grain < count; ++i) file_.write(blocks[i]);
    done_ += count;
    report_progress("writing", static_cast<double>(done_) / static_cast<double>(total_));
  }
}

std::string_view bytes_of(const Array& array) {
  static_assert(std::endian::native == std::endian::little);
  return {static_cast<const char*>(array.data()), array.size_bytes()};
}

}  // namespace headrace::io
