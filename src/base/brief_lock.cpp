#include "base/brief_lock.hpp"

#include <array>
#include <atomic>
#include <cstdint>

#include <pthread.h>

namespace headrace {
namespace {

struct alignas(64) Stripe {
  std::mutex mutex;
};

constinit std::array<Stripe, 31> stripes;
constinit std::atomic<unsigned> generation{1};

void lock_all() {
  for (Stripe& stripe : stripes) stripe.mutex.lock();
}

void unlock_all() {
  for (Stripe& stripe : stripes) stripe.mutex.unlock();
}

void start_child() {
  ++generation;
  unlock_all();
}

[[maybe_unused]] const int fork_handlers = pthread_atfork(lock_all, unlock_all, start_child);

}  // namespace

std::unique_lock<std::mutex> brief_lock(const void* object) {
  return std::unique_lock(stripes[reinterpret_cast<std::uintptr_t>(object) % stripes.size()].mutex);
}

unsigned fork_generation() { return generation.load(std::memory_order_relaxed); }

}  // namespace headrace
