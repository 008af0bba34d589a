#include "headrace/loader.hpp"

#include <atomic>
#include <unordered_set>

#include "base/brief_lock.hpp"
#include "base/fail.hpp"
#include "base/gpu.hpp"
#include "base/lazy.hpp"
#include "base/stored.hpp"
#include "pipeline/prefetcher.hpp"

namespace headrace {
namespace {

using pipeline::Cursor;
using pipeline::Schedule;

constexpr std::int64_t last_epoch = std::int64_t{1} << 62;

/// The fields after `version` are stored in order, but `contents` comes last, and only if set.
constexpr StoredFormat stored_state{"HRLOAD\r\n", LoaderState::newest_version, "loader state",
                                    "LoaderState::serialize", "use an earlier checkpoint"};

void require_same(const char* name, auto saved, auto own) {
  if (saved != own) {
    fail(
        "the state is from a different pipeline: its {} is {}, and this loader's is {}; build the "
        "loader as it was, or start afresh",
        name, saved, own);
  }
}

}  // namespace

void LoaderState::require_version(std::int64_t found) {
  if (found > newest_version) {
    fail("the state has the newer format version {}, and this headrace reads {}; upgrade headrace",
         found, newest_version);
  }
  if (found < 1) fail("the state is damaged: it has format version {}", found);
}

std::string LoaderState::serialize() const {
  StoredWriter out(stored_state);
  out.put(fingerprint);
  out.put(items);
  out.put(seed);
  out.put(shuffle);
  out.put(same_points);
  out.put(epoch);
  out.put(delivered);
  if (contents != 0) out.put(contents);
  return std::move(out).finish();
}

LoaderState LoaderState::deserialize(std::string_view bytes) {
  StoredReader in(stored_state, bytes);
  LoaderState state{.fingerprint = in.take<std::uint64_t>(),
                    .items = in.take<std::int64_t>(),
                    .seed = in.take<std::uint64_t>(),
                    .shuffle = in.take_flag(),
                    .same_points = in.take_flag(),
                    .epoch = in.take<std::int64_t>(),
                    .delivered = in.take<std::int64_t>()};
  if (!in.at_end()) state.contents = in.take<std::uint64_t>();
  in.require_end();
  return state;
}

class Loader::Core : public std::enable_shared_from_this<Core> {
 public:
  /// With no rank given, the shard is found later: the ranks may not have been started yet.
  Core(Source source, LoaderOptions options)
      : source_(std::move(source)),
        options_(std::move(options)),
        schedule_(std::make_shared<Schedule>(source_, options_,
                                             options_.rank || options_.world_size
                                                 ? find_shard(options_.rank, options_.world_size)
                                                 : Shard{})) {}
  ~Core() { abandon_if_forked(); }
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  void set_shard(Shard shard, Shard worker) {
    reschedule(shard, worker);
    shard_is_fixed_ = true;
  }

  /// The schedule for the rank that this process has now.
  std::shared_ptr<const Schedule> schedule() {
    if (!shard_is_fixed_) reschedule(find_shard(options_.rank, options_.world_size), {});
    const auto lock = brief_lock(this);
    return schedule_;
  }

  Epoch start_epoch() {
    const CancellableLock busy(lock_holder_);
    Epoch epoch;
    epoch.core_ = shared_from_this();
    epoch.schedule_ = schedule();
    // A launcher may choose the rank's GPU long after the loader is made.
    gpu_ = GpuScope::current();
    {
      const auto lock = brief_lock(this);
      if (started_) cursor_ = {cursor_.epoch + 1, 0};
      started_ = true;
      epoch.ticket_ = ++ticket_;
      epoch.number_ = cursor_.epoch;
      epoch.position_ = cursor_.position;
    }
    const Cursor first{epoch.number_, epoch.schedule_->own_step_from(epoch.position_)};
    if (epoch.schedule_->steps_from(first.position) > 0) prefetcher(epoch).seek(first);
    return epoch;
  }

  std::optional<Batch> next(Epoch& epoch) {
    const CancellableLock busy(lock_holder_);
    const Schedule& schedule = *epoch.schedule_;
    const Cursor cursor{epoch.number_, schedule.own_step_from(epoch.position_)};
    if (schedule.steps_from(cursor.position) == 0) {
      record(epoch, {cursor.epoch + 1, 0}, false);
      return std::nullopt;
    }
    pipeline::Step::Result result;
    try {
      const GpuScope current(gpu_);
      result = prefetcher(epoch).take(cursor);
    } catch (const ItemError&) {
      // The saved state does not advance, so a run that ends here retries this batch on resuming.
      epoch.position_ = schedule.after(cursor.position);
      throw;
    }
    epoch.position_ = schedule.after(cursor.position);
    for (const ItemWarning& warning : result.warnings) pass_on(warning);
    record(epoch, {cursor.epoch, epoch.position_}, true);
    return std::move(result.batch);
  }

  void set_epoch(std::int64_t epoch) {
    const auto lock = brief_lock(this);
    if (started_ || epoch != cursor_.epoch) go_to({epoch, 0});
  }

  void resume(Cursor cursor) {
    const auto lock = brief_lock(this);
    go_to(cursor);
  }

  Cursor cursor() const {
    const auto lock = brief_lock(this);
    return cursor_;
  }

  /// Takes no CancellableLock, so a signal handler may save a checkpoint while `next` waits.
  LoaderState state(bool with_contents) const {
    const Source::Impl& source = source_.impl();
    LoaderState state{.fingerprint = fingerprint_.get([&] { return source.fingerprint(); }),
                      .items = source_.size(),
                      .seed = options_.seed,
                      .shuffle = options_.shuffle,
                      .same_points = options_.same_points};
    if (with_contents) state.contents = contents_.get([&] { return source.contents(); });
    const Cursor now = cursor();
    state.epoch = now.epoch;
    state.delivered = now.position;
    return state;
  }

 private:
  void reschedule(Shard shard, Shard worker) {
    if (const auto lock = brief_lock(this); schedule_->is_for(shard, worker)) return;
    std::shared_ptr<const Schedule> made =
        std::make_shared<Schedule>(source_, options_, shard, worker);
    const auto lock = brief_lock(this);
    schedule_.swap(made);
  }

  void go_to(Cursor cursor) {
    cursor_ = cursor;
    started_ = false;
    ++ticket_;
  }

  void record(const Epoch& epoch, Cursor cursor, bool started) {
    const auto lock = brief_lock(this);
    if (epoch.ticket_ != ticket_) return;
    cursor_ = cursor;
    started_ = started;
  }

  void pass_on(const ItemWarning& warning) {
    const bool is_news = warning.kind == ItemWarning::Kind::skipped ||
                         repairs_reported_.insert(std::hash<std::string>{}(warning.message)).second;
    if (is_news && options_.on_warning) options_.on_warning(warning);
  }

  /// Leaks the prefetcher in a forked child, which lacks its threads and may find its mutex held.
  void abandon_if_forked() {
    if (generation_ != fork_generation()) {
      [[maybe_unused]] const auto* abandoned = prefetcher_.release();
    }
    generation_ = fork_generation();
  }

  pipeline::Prefetcher& prefetcher(const Epoch& epoch) {
    abandon_if_forked();
    if (!prefetcher_ || prefetched_ != epoch.schedule_ || prefetched_gpu_ != gpu_) {
      prefetcher_.reset();  // It borrows the schedule that the next line releases.
      prefetched_ = epoch.schedule_;
      prefetched_gpu_ = gpu_;
      prefetcher_ = std::make_unique<pipeline::Prefetcher>(*prefetched_, gpu_);
    }
    return *prefetcher_;
  }

  const Source source_;
  const LoaderOptions options_;
  Lazy<std::uint64_t> fingerprint_, contents_;
  std::atomic<bool> shard_is_fixed_{false};

  // Guarded by brief_lock(this). Only the epoch that holds the newest ticket moves the cursor.
  std::shared_ptr<const Schedule> schedule_;
  Cursor cursor_;
  bool started_ = false;
  std::uint64_t ticket_ = 0;

  // Guarded by the CancellableLock on `lock_holder_`.
  std::atomic<unsigned> lock_holder_{0};
  unsigned generation_ = 0;
  int gpu_ = -1, prefetched_gpu_ = -1;
  std::shared_ptr<const Schedule> prefetched_;
  std::unique_ptr<pipeline::Prefetcher> prefetcher_;
  std::unordered_set<std::size_t> repairs_reported_;
};

Loader::Loader(Source source, LoaderOptions options)
    : core_(std::make_shared<Core>(std::move(source), std::move(options))) {}

void Loader::set_shard(Shard shard, Shard worker) { core_->set_shard(shard, worker); }

std::int64_t Loader::size() const { return core_->schedule()->steps_from(0); }

std::int64_t Loader::steps_left() const {
  return core_->schedule()->steps_from(core_->cursor().position);
}

Loader::Epoch Loader::next_epoch() { return core_->start_epoch(); }

void Loader::set_epoch(std::int64_t epoch) {
  if (epoch < 0 || epoch > last_epoch) fail("the epoch is {}; it must be from 0 to 2^62", epoch);
  core_->set_epoch(epoch);
}

LoaderState Loader::state(bool with_contents) const { return core_->state(with_contents); }

void Loader::load_state(const LoaderState& state) {
  LoaderState::require_version(state.version);
  const LoaderState own = core_->state(state.contents != 0);
  require_same("number of items", state.items, own.items);
  require_same("seed", state.seed, own.seed);
  require_same("shuffle", state.shuffle, own.shuffle);
  require_same("same_points", state.same_points, own.same_points);
  if (state.fingerprint != own.fingerprint) {
    fail(
        "the state is from a different pipeline: its source has other items or options; build the "
        "source as it was, or start afresh");
  }
  if (state.contents != own.contents) {
    fail(
        "the state is from before the contents of the source's files changed; restore the files, "
        "or start afresh. If no batch so far used a changed file, clear the state's 'contents'");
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
