#include "long_call.hpp"

#include <pthread.h>
#include <unistd.h>

#include "topics.hpp"

namespace headrace::python {
namespace {

// Taking the GIL from a busy thread costs 5 ms, so checks must be rare.
constexpr std::chrono::milliseconds time_between_checks{100};

// Python runs signal handlers on this thread alone.
unsigned long main_thread = 0;

}  // namespace

void LongCall::find_main_thread() {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
}

LongCall::LongCall()
    : watcher_([this](std::string_view, double) { run_signal_handlers(); }),
      thread_(PyEval_SaveThread()) {}

LongCall::~LongCall() {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Before 3.14, an exiting interpreter ends a daemon thread here by unwinding it, which would
    // abort the process. Wait for the exit instead, as later versions do.
    while (true) pause();
  }
}

void LongCall::run_signal_handlers() {
  if (PyThread_get_thread_ident() != main_thread) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_check_ < time_between_checks) return;
  last_check_ = now;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace headrace::python
