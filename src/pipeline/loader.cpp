#include "headrace/loader.hpp"

#include <atomic>
#include <thread>
#include <unordered_set>

#include "base/brief_lock.hpp"
#include "base/fail.hpp"
#include "base/lazy.hpp"
#include "pipeline/prefetcher.hpp"

namespace headrace {
namespace {

using pipeline::Place;

constexpr std::int64_t last_epoch = std::int64_t{1} << 62;

/// A lock that a watcher can stop waiting for, and that no thread holds in a forked child.
class Turn {
 public:
  explicit Turn(std::atomic<unsigned>& holder) : holder_(holder) {
    while (holder_.exchange(fork_generation()) == fork_generation()) {
      report_progress("waiting", 0);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  ~Turn() { holder_ = 0; }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  std::atomic<unsigned>& holder_;
};

void require_same(const char* name, auto saved, auto own) {
  if (saved != own) {
    fail(
        "the state is from a different pipeline: its {} is {}, and this loader's is {}; build the "
        "loader as it was, or start afresh",
        name, saved, own);
  }
}

}  // namespace

class Loader::Core : public std::enable_shared_from_this<Core> {
 public:
  Core(Source source, LoaderOptions options) : schedule_(std::move(source), std::move(options)) {}
  ~Core() { abandon_if_forked(); }
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  const pipeline::Schedule& schedule() const { return schedule_; }

  Epoch start_epoch() {
    const Turn turn(turn_);
    Epoch epoch;
    epoch.core_ = shared_from_this();
    {
      const auto lock = brief_lock(this);
      if (started_) place_ = {place_.epoch + 1, 0};
      started_ = true;
      epoch.ticket_ = ++ticket_;
      epoch.number_ = place_.epoch;
      epoch.position_ = place_.position;
    }
    if (schedule_.steps_from(epoch.position_) > 0)
      prefetcher().seek({epoch.number_, epoch.position_});
    return epoch;
  }

  std::optional<Batch> next(Epoch& epoch) {
    const Turn turn(turn_);
    const Place place{epoch.number_, epoch.position_};
    if (schedule_.steps_from(place.position) == 0) {
      record(epoch, {place.epoch + 1, 0}, false);
      return std::nullopt;
    }
    pipeline::Step::Result result;
    try {
      result = prefetcher().take(place);
    } catch (const ItemError&) {
      // The state stays behind, so a run that ends here meets this batch again.
      epoch.position_ = schedule_.after(place.position);
      throw;
    }
    epoch.position_ = schedule_.after(place.position);
    for (const ItemWarning& warning : result.warnings) pass_on(warning);
    record(epoch, {place.epoch, epoch.position_}, true);
    return std::move(result.batch);
  }

  void set_epoch(std::int64_t epoch) {
    const auto lock = brief_lock(this);
    if (started_ || epoch != place_.epoch) go_to({epoch, 0});
  }

  void resume(Place place) {
    const auto lock = brief_lock(this);
    go_to(place);
  }

  Place place() const {
    const auto lock = brief_lock(this);
    return place_;
  }

  /// It takes no turn, so a signal handler may save a checkpoint while `next` waits.
  LoaderState state() const {
    const Source& source = schedule_.source();
    const LoaderOptions& options = schedule_.options();
    const std::uint64_t print = fingerprint_.get([&] { return source.impl().fingerprint(); });
    const Place now = place();
    return {.fingerprint = print,
            .items = source.size(),
            .seed = options.seed,
            .shuffle = options.shuffle,
            .same_points = options.same_points,
            .epoch = now.epoch,
            .delivered = now.position};
  }

 private:
  void go_to(Place place) {
    place_ = place;
    started_ = false;
    ++ticket_;
  }

  void record(const Epoch& epoch, Place place, bool started) {
    const auto lock = brief_lock(this);
    if (epoch.ticket_ != ticket_) return;
    place_ = place;
    started_ = started;
  }

  void pass_on(const ItemWarning& warning) {
    const bool is_news = warning.kind == ItemWarning::Kind::skipped ||
                         repairs_told_.insert(std::hash<std::string>{}(warning.message)).second;
    if (is_news && schedule_.options().on_warning) schedule_.options().on_warning(warning);
  }

  /// A forked child has none of the threads, and their lock may be held.
  void abandon_if_forked() {
    if (generation_ != fork_generation()) {
      [[maybe_unused]] const auto* abandoned = prefetcher_.release();
    }
    generation_ = fork_generation();
  }

  pipeline::Prefetcher& prefetcher() {
    abandon_if_forked();
    if (!prefetcher_) prefetcher_ = std::make_unique<pipeline::Prefetcher>(schedule_);
    return *prefetcher_;
  }

  pipeline::Schedule schedule_;
  Lazy<std::uint64_t> fingerprint_;

  // Guarded by the brief lock. Only the epoch that holds the newest ticket moves the place.
  Place place_;
  bool started_ = false;
  std::uint64_t ticket_ = 0;

  // Guarded by the turn.
  std::atomic<unsigned> turn_{0};
  unsigned generation_ = 0;
  std::unique_ptr<pipeline::Prefetcher> prefetcher_;
  std::unordered_set<std::size_t> repairs_told_;
};

Loader::Loader(Source source, LoaderOptions options)
    : core_(std::make_shared<Core>(std::move(source), std::move(options))) {}

std::int64_t Loader::size() const { return core_->schedule().steps_from(0); }

std::int64_t Loader::steps_left() const {
  return core_->schedule().steps_from(core_->place().position);
}

Loader::Epoch Loader::next_epoch() { return core_->start_epoch(); }

void Loader::set_epoch(std::int64_t epoch) {
  if (epoch < 0 || epoch > last_epoch) fail("the epoch is {}; it must be from 0 to 2^62", epoch);
  core_->set_epoch(epoch);
}

LoaderState Loader::state() const { return core_->state(); }

void Loader::load_state(const LoaderState& state) {
  LoaderState::require_version(state.version);
  const LoaderState own = core_->state();
  require_same("number of items", state.items, own.items);
  require_same("seed", state.seed, own.seed);
  require_same("shuffle", state.shuffle, own.shuffle);
  require_same("same_points", state.same_points, own.same_points);
  if (state.fingerprint != own.fingerprint) {
    fail(
        "the state is from a different pipeline: its source has other items or options; build the "
        "source as it was, or start afresh");
  }
  if (state.epoch < 0 || state.epoch > last_epoch || state.delivered < 0 ||
      state.delivered > own.items) {
    fail("the state is damaged: it has delivered {} of {} items in epoch {}", state.delivered,
         own.items, state.epoch);
  }
  core_->resume({state.epoch, state.delivered});
}

std::optional<Batch> Loader::Epoch::next() { return core_->next(*this); }

}  // namespace headrace
