#include "base/input.hpp"

#include <algorithm>
#include <cstring>

#include "headrace/errors.hpp"

namespace headrace {
namespace {

/// Small enough to stay in the processor's cache.
constexpr std::size_t usual_window = std::size_t{256} << 10;

}  // namespace

Input::Input(std::unique_ptr<Stream> stream, std::string source)
    : stream_(std::move(stream)),
      source_(std::move(source)),
      buffer_(std::min<std::uint64_t>(usual_window, stream_->size().value_or(usual_window) + 1)),
      window_(buffer_.data()) {}

Input::Input(std::string_view bytes, std::string source)
    : source_(std::move(source)), window_(bytes.data()), end_(bytes.size()), ended_(true) {}

std::optional<std::uint64_t> Input::remaining() const {
  if (ended_) return end_ - begin_;
  const auto size = stream_->size();
  if (!size || *size < window_offset_ + end_) return std::nullopt;
  return *size - offset();
}

void Input::fill(std::size_t count) {
  if (ended_) return;
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  window_offset_ += begin_;
  end_ -= begin_;
  begin_ = next_lf_ = next_cr_ = 0;
  while (end_ < count && !ended_) {
    if (end_ == buffer_.size()) {
      const auto left = remaining();
      const std::size_t wanted = std::max(count, 2 * end_);
      Buffer<char> larger(left ? std::min<std::uint64_t>(wanted, *left + 1) : 2 * end_);
      std::memcpy(larger.data(), buffer_.data(), end_);
      buffer_ = std::move(larger);
      window_ = buffer_.data();
    }
    const std::size_t got = stream_->read({buffer_.data() + end_, buffer_.size() - end_});
    end_ += got;
    ended_ = got == 0;
  }
}

std::size_t Input::find(char byte) const {
  const void* found = std::memchr(window_ + begin_, byte, end_ - begin_);
  return found == nullptr ? end_ : static_cast<const char*>(found) - window_;
}

bool Input::next_line(std::string_view& line) {
  std::size_t stop = 0;
  for (;;) {
    if (next_lf_ <= begin_) next_lf_ = find('\n');
    if (next_cr_ <= begin_) next_cr_ = find('\r');
    stop = std::min(next_lf_, next_cr_);
    // What follows a CR decides where the next line starts.
    if (ended_ || stop + (stop == next_cr_ ? 1 : 0) < end_) break;
    if (end_ - begin_ > most_line_bytes) {
      fail("the next line is longer than the limit of {} bytes", most_line_bytes);
    }
    fill(std::min(2 * (end_ - begin_), most_line_bytes) + 1);
  }
  by_lines_ = true;
  if (begin_ == end_) return false;
  line = {window_ + begin_, stop - begin_};
  line_is_unended_ = stop == end_;
  begin_ = std::min(end_, next_lf_ == stop + 1 ? stop + 2 : stop + 1);
  ++line_number_;
  return true;
}

void Input::fail_cut_short(std::string_view expected) const {
  fail("the file ends before {}, so it was cut short; copy or export it again", expected);
}

std::string Input::place() const {
  if (!where_.empty()) return fmt::format("{}, {}", source_, where_);
  if (by_lines_ && counts_lines_) return fmt::format("{}, line {}", source_, line_number_);
  return fmt::format("{}, byte {}", source_, offset());
}

void Input::throw_here(const std::string& message) const {
  throw InvalidInput(place() + ": " + message);
}

}  // namespace headrace
