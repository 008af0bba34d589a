// The fields after `version` are stored in order, but `contents` comes last, and only if set.

#include <utility>

#include "base/fail.hpp"
#include "base/stored.hpp"
#include "headrace/loader.hpp"

namespace headrace {
namespace {

constexpr StoredFormat stored_state{"HRLOAD\r\n", LoaderState::newest_version, "loader state",
                                    "LoaderState::serialize", "use an earlier checkpoint"};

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

}  // namespace headrace
