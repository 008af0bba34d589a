#pragma once

#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace headrace {

/// Starts a thread with all signals blocked, so that signals go to the user's own threads. The
/// result is not joinable if the system cannot create a thread.
template <class Function>
std::thread start_quiet_thread(Function function) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);  // The new thread inherits the mask.
  std::thread thread;
  try {
    thread = std::thread(std::move(function));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the caller can tell.
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace headrace
