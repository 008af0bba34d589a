#include "terminal.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <new>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8.h>

#include "headrace/errors.hpp"

namespace headrace::cli {
namespace {

constexpr std::chrono::milliseconds between_updates{50};

/// The terminal columns that the progress bar now takes on the cursor's line.
std::size_t bar_columns = 0;

void put(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void erase_bar() {
  if (bar_columns > 0) put(fmt::format("\r{:{}}\r", "", bar_columns));
  bar_columns = 0;
}

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// The bytes in the UTF-8 character that starts `text`; 0 for a control code or a broken one.
std::size_t printable_length(std::string_view text) {
  text = text.substr(0, 4);
  auto next = text.begin();
  if (utf8::find_invalid(next, text.end()) == next) return 0;
  const char32_t code = utf8::next(next, text.end());
  return code < 0x20 || (code >= 0x7f && code < 0xa0) ? 0 : next - text.begin();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    shown += length > 0 ? text.substr(0, length)
                        : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::string message_of(const std::exception& error) {
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr &&
                             dynamic_cast<const TooLarge*>(&error) == nullptr;
  return out_of_memory ? "out of memory; ask for fewer points or use a smaller mesh" : error.what();
}

void print_result(std::string_view text) {
  erase_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    const int error_number = errno;
    throw FileError("write", "standard output", error_number);
  }
}

void print_note(std::string_view message) {
  erase_bar();
  put(printable(message) + '\n');
}

void print_warning(std::string_view message) {
  print_note(fmt::format("headrace: warning: {}", message));
}

void print_error(std::string_view message) {
  print_note(fmt::format("headrace: error: {}", message));
}

bool stderr_is_terminal() { return ::isatty(STDERR_FILENO) == 1; }

ProgressBar::ProgressBar(std::string_view label)
    : label_(printable(label)),
      enabled_(stderr_is_terminal()),
      next_update_(std::chrono::steady_clock::now() + between_updates) {}

ProgressBar::~ProgressBar() { erase_bar(); }

void ProgressBar::update(std::string_view stage, double done) {
  if (!enabled_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_) return;
  next_update_ = now + between_updates;

  constexpr std::size_t cells = 24;
  done = std::clamp(done, 0.0, 1.0);
  std::string line =
      fmt::format("[{:{}}] {:3.0f}%  {}: {}", std::string(static_cast<int>(done * cells), '#'),
                  cells, 100 * done, label_, stage);
  // A line that wrapped could not be drawn over. No character has more columns than bytes.
  line.resize(std::min(line.size(), terminal_columns() - 1));
  line.erase(utf8::find_invalid(line.begin(), line.end()), line.end());
  erase_bar();
  put(line);
  bar_columns = line.size();
}

}  // namespace headrace::cli
