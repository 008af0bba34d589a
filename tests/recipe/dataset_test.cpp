#include "headrace/dataset.hpp"

#include <cmath>
#include <map>

#include "headrace/errors.hpp"
#include "headrace/runtime.hpp"
#include "io/scratch.hpp"
#include "support/expect_error.hpp"

namespace headrace {
namespace {

class Dataset : public test::Scratch {
 protected:
  /// Seven balls of radius 2, in batches of two.
  config::Config balls(const std::string& name) const {
    return config::compose(
        folder, "headrace_default",
        {.overrides = {"network_dir='" + (folder / name).string() + "'", "save_filetypes='np,csv'",
                       "data.train.shapes={sphere:{center:[0,0,0],radius:2}}",
                       "data.train={num_points:5,repeat:7,batch_size:2}"}});
  }

  std::map<std::string, std::string> contents(const std::string& name) const {
    std::map<std::string, std::string> all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / name)) {
      if (entry.is_directory()) continue;
      all[entry.path().lexically_relative(folder / name)] = test::contents_of(entry);
    }
    return all;
  }
};

TEST_F(Dataset, HoldsTheDataModulesItems) {
  EXPECT_EQ(write_dataset(balls("out")).written, 4);
  EXPECT_EQ(write_dataset(balls("out")).already_there, 4);

  const Source stored = stored_source(folder / "out");
  ASSERT_EQ(stored.size(), 7);
  DataModule module(data_from_config(balls("out")));
  EXPECT_FALSE(module.has(Split::val));
  std::int64_t item = 0;
  for (const Batch& batch : module.loader(Split::train).next_epoch()) {
    for (std::size_t row = 0; row < 2 && item < 7; ++row) {
      const Batch read = stored.fetch({.index = item++});
      const auto last = [&](const char* name) { return read.at(name).values<float>()[4]; };
      EXPECT_EQ(last("x"), batch.at("x").values<float>()[row * 5 + 4]);
      EXPECT_NEAR(std::hypot(last("x"), last("y"), last("z")), 2, 1e-6);
    }
  }
  EXPECT_EQ(item, 7);
  EXPECT_ERROR(stored_source(folder / "out", "val"), InvalidInput, "no split 'val', only train");
}

TEST_F(Dataset, EndsTheSameWhereverItWasStopped) {
  write_dataset(balls("whole"));
  for (const double stop : {0.0, 0.25, 0.75}) {
    const std::string name = std::to_string(stop);
    {
      const Watcher watcher([&](std::string_view stage, double done) {
        if (stage == "train" && done >= stop) throw std::runtime_error("stopped");
      });
      EXPECT_ERROR(write_dataset(balls(name)), std::runtime_error, "stopped");
    }
    std::int64_t written = 0;
    for (const int rank : {4, 1, 3, 0, 2}) {
      written += write_dataset(balls(name), {.rank = rank, .world_size = 5}).written;
    }
    EXPECT_EQ(written, 4 * (1 - stop));
    EXPECT_EQ(contents(name), contents("whole"));
  }
}

TEST_F(Dataset, RefusesAnotherConfigsFolder) {
  write_dataset(balls("out"));
  const auto before = contents("out");
  EXPECT_ERROR(write_dataset(balls("out").with_value("seed", "1")), InvalidInput,
               "with 'seed: 0' where this has 'seed: 1'");
  EXPECT_EQ(contents("out"), before);
}

}  // namespace
}  // namespace headrace
