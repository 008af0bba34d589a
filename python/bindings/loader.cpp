#include "headrace/loader.hpp"

#include <utility>

#include "callback.hpp"
#include "convert.hpp"
#include "headrace/data_module.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

void make_loader(Loader* loader, const Source& source, LoaderOptions options) {
  options.on_warning = give_warning;
  new (loader) Loader(source, std::move(options));
}

}  // namespace

void bind_loader(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<LoaderOptions>(module, "LoaderOptions")
      .def(nb::init<>())
      .def_rw("batch_size", &LoaderOptions::batch_size)
      .def_rw("shuffle", &LoaderOptions::shuffle)
      .def_rw("seed", &LoaderOptions::seed)
      .def_rw("drop_last", &LoaderOptions::drop_last)
      .def_rw("rank", &LoaderOptions::rank)
      .def_rw("world_size", &LoaderOptions::world_size)
      .def_rw("prefetch", &LoaderOptions::prefetch)
      .def_rw("num_workers", &LoaderOptions::num_workers)
      .def_rw("same_points", &LoaderOptions::same_points)
      .def_rw("has_own_seed", &LoaderOptions::has_own_seed)
      .def_rw("skip_errors", &LoaderOptions::skip_errors);

  nb::class_<LoaderState>(module, "LoaderState")
      .def(nb::init<>())
      .def_static("require_version", &LoaderState::require_version, "found"_a)
      .def_rw("version", &LoaderState::version)
      .def_rw("fingerprint", &LoaderState::fingerprint)
      .def_rw("contents", &LoaderState::contents)
      .def_rw("items", &LoaderState::items)
      .def_rw("seed", &LoaderState::seed)
      .def_rw("shuffle", &LoaderState::shuffle)
      .def_rw("same_points", &LoaderState::same_points)
      .def_rw("epoch", &LoaderState::epoch)
      .def_rw("delivered", &LoaderState::delivered);

  nb::class_<Loader::Epoch>(module, "Epoch")
      .def("next", &Loader::Epoch::next, nb::call_guard<QuietLongCall>());

  nb::class_<Loader>(module, "Loader")
      .def("__init__", &make_loader, "source"_a, "options"_a)
      .def(
          "set_shard",
          [](Loader& loader, std::pair<int, int> shard, std::pair<int, int> worker) {
            loader.set_shard({shard.first, shard.second}, {worker.first, worker.second});
          },
          "shard"_a, "worker"_a)
      .def("size", &Loader::size)
      .def("steps_left", &Loader::steps_left)
      .def("next_epoch", &Loader::next_epoch, long_call)
      .def("set_epoch", &Loader::set_epoch, "epoch"_a)
      .def("state", &Loader::state, "with_contents"_a, long_call)
      .def("load_state", &Loader::load_state, "state"_a, long_call);

  module.def(
      "find_shard",
      [](std::optional<int> rank, std::optional<int> world_size) {
        const Shard shard = find_shard(rank, world_size);
        return std::pair(shard.rank, shard.world_size);
      },
      "rank"_a.none(), "world_size"_a.none());
  module.def("find_local_ranks", [] {
    const LocalRanks local = find_local_ranks();
    return std::pair(local.rank, local.counts_tasks ? std::nullopt : local.count);
  });

  nb::enum_<Split>(module, "Split")
      .value("train", Split::train)
      .value("val", Split::val)
      .value("test", Split::test);
  module.def("options_for", &options_for, "split"_a, "shared"_a);
}

}  // namespace headrace::python
