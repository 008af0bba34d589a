#include "long_call.hpp"

#include <utility>

#include <pthread.h>
#include <unistd.h>

#include "convert.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

// Taking the GIL from a busy thread costs 5 ms, so checks for signals must be rare.
constexpr std::chrono::milliseconds time_between_checks{100};
constexpr std::chrono::milliseconds time_before_bar{500};

// Python runs signal handlers on this thread alone.
unsigned long main_thread = 0;

thread_local LongCall* innermost_call = nullptr;

/// Runs a function of Python's C API that may wait for the GIL. Before 3.14, an exiting interpreter
/// ends a daemon thread in such a wait by unwinding its stack, which would abort the process. This
/// function blocks the thread until the exit instead, as later versions do.
template <class Action>
auto never_unwound(const Action& action) {
  try {
    return action();
  } catch (...) {
    while (true) pause();
  }
}

}  // namespace

void LongCall::find_main_thread() {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
}

LongCall::LongCall(bool may_show_bar)
    : may_show_bar_(may_show_bar && innermost_call == nullptr),
      watcher_([this](std::string_view stage, double done) { watch(stage, done); }),
      outer_(std::exchange(innermost_call, this)),
      thread_(PyEval_SaveThread()) {}

LongCall::~LongCall() {
  innermost_call = outer_;
  never_unwound([this] { PyEval_RestoreThread(thread_); });
  if (!bar_.is_valid()) return;
  const nb::error_scope pending;
  // Nothing can be thrown from here, and a bar that stays on the screen harms no result.
  if (!nb::steal(PyObject_CallMethod(bar_.ptr(), "close", nullptr)).is_valid()) PyErr_Clear();
}

void LongCall::watch(std::string_view stage, double done) {
  if (PyThread_get_thread_ident() != main_thread) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_check_ < time_between_checks) return;
  last_check_ = now;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (!may_show_bar_ || now - start_ < time_before_bar) return;
  if (!bar_.is_valid()) bar_ = nb::module_::import_("headrace._progress").attr("Bar")();
  bar_.attr("show")(to_text(stage), done);
}

HeldGil::HeldGil() {
  never_unwound([] { PyEval_RestoreThread(innermost_call->thread_); });
}

HeldGil::~HeldGil() { PyEval_SaveThread(); }

nb::object HeldGil::call(nb::handle function, const nb::tuple& arguments) const {
  PyObject* result =
      never_unwound([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace headrace::python
