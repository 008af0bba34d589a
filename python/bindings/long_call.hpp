#pragma once

#include <chrono>

#include <nanobind/nanobind.h>

#include "headrace/runtime.hpp"

namespace headrace::python {

/// While a LongCall exists, the GIL is released, and Ctrl-C cancels the library's work. The main
/// thread's outermost call shows its progress once it has lasted a while.
class LongCall {
 public:
  explicit LongCall(bool may_show_bar = true);
  ~LongCall();
  LongCall(const LongCall&) = delete;
  LongCall& operator=(const LongCall&) = delete;

  /// Call once, on import.
  static void find_main_thread();

 private:
  friend class HeldGil;

  void watch(std::string_view stage, double done);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point last_check_ = start_;
  bool may_show_bar_;
  nanobind::object bar_;
  Watcher watcher_;
  LongCall* outer_;
  PyThreadState* thread_;
};

/// For a step of the user's own loop, which may well have a bar of its own.
struct QuietLongCall : LongCall {
  QuietLongCall() : LongCall(false) {}
};

/// Reacquires the GIL within a LongCall, to call a Python function. A daemon thread that does so
/// while the interpreter exits blocks until the process ends.
class HeldGil {
 public:
  HeldGil();
  ~HeldGil();
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;

  nanobind::object call(nanobind::handle function, const nanobind::tuple& arguments) const;
};

/// Makes a bound function a LongCall, once its arguments are converted.
inline constexpr nanobind::call_guard<LongCall> long_call;

}  // namespace headrace::python
