#pragma once

#include <chrono>
#include <exception>
#include <string>
#include <string_view>

namespace headrace::cli {

/// `text` with control codes and stray bytes written as \xNN, so that a name from a file can
/// neither drive the terminal nor forge a line.
std::string printable(std::string_view text);

/// The message to show a user for an exception.
std::string message_of(const std::exception& error);

/// Writes `text` unchanged to standard output. Throws FileError if that fails.
void print_result(std::string_view text);

// Each of these writes one line to standard error, through `printable`.
void print_note(std::string_view message);
void print_warning(std::string_view message);
void print_error(std::string_view message);

bool stderr_is_terminal();

/// A progress bar on standard error, if that is a terminal. Very short work shows no bar.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view label);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(std::string_view stage, double done);

 private:
  std::string label_;
  bool enabled_;
  std::chrono::steady_clock::time_point next_update_;
};

}  // namespace headrace::cli
