// tests/python/test_output_formats.py reads the formats back with NumPy, VTK and Pillow.

#include <cmath>
#include <limits>

#include <sys/stat.h>

#include "headrace/errors.hpp"
#include "headrace/runtime.hpp"
#include "io/scratch.hpp"
#include "io/zip.hpp"
#include "support/expect_error.hpp"
#include "support/thread_count.hpp"

namespace headrace::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using namespace std::string_literals;

const Array& one_number() {
  static const Array array = column<double>({1});
  return array;
}

Batch one_point() { return batch_of({{"x", one_number()}}); }

/// Enough for several chunks in every format.
Batch many_points() {
  std::vector<double> x(150'001);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::sin(static_cast<double>(i));
  return batch_of({{"x", column(x)}, {"sdf", column(x).as(DType::float32)}});
}

class Save : public Scratch {};

class EveryFormat : public Scratch, public ::testing::WithParamInterface<const char*> {
 protected:
  std::string name = "cloud."s + GetParam();
};

INSTANTIATE_TEST_SUITE_P(Save, EveryFormat, ::testing::Values("npz", "vtp", "csv", "ply", "png"));

TEST_P(EveryFormat, GivesTheSameBytesOnAnyThreads) {
  const auto saved_on = [&](int threads) {
    const ThreadCount count(threads);
    return saved(many_points(), name);
  };
  EXPECT_TRUE(saved_on(1) == saved_on(3));
  EXPECT_THAT(files(), ElementsAre(name));
}

TEST_P(EveryFormat, CancellingKeepsTheOldFileAndLeavesNoOther) {
  std::ofstream(folder / name) << "old";
  {
    const Watcher watcher([](std::string_view, double done) {
      if (done > 0.3) throw std::runtime_error("cancelled");
    });
    EXPECT_ERROR(save(many_points(), folder / name), std::runtime_error, "cancelled");
  }
  EXPECT_THAT(files(), ElementsAre(name));
  EXPECT_EQ(contents_of(folder / name), "old");
}

TEST_P(EveryFormat, RefusesColumnsThatAreNoTable) {
  const auto save_with = [&](const std::string& column_name, const Array& array) {
    saved(batch_of({{"x", one_number()}, {column_name, array}}), name);
  };
  EXPECT_ERROR(saved({}, name), InvalidInput, "no columns");
  EXPECT_ERROR(save_with("u", column<float>({1, 2})), InvalidInput, "\"u\" has 2 rows");
  EXPECT_ERROR(save_with("u", one_number().reshaped({})), InvalidInput, "has shape ()");
  EXPECT_ERROR(save_with("", one_number()), InvalidInput, "name has 0 bytes");
  EXPECT_ERROR(save_with("\xff", one_number()), InvalidInput, "not UTF-8");
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Save, ChecksAPathWithoutMakingAnything) {
  check_save_path(folder / "a.VTP");
  EXPECT_ERROR(check_save_path(folder / "a.txt"), InvalidInput, ".npz, .vtp");
  EXPECT_ERROR(check_save_path(folder / "absent/a.npz"), FileError, "No such file");
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Save, ReplacesOnlyPlainFiles) {
  fs::create_directory(folder / "folder.npz");
  ASSERT_EQ(::mkfifo((folder / "pipe.npz").c_str(), 0600), 0);
  fs::create_symlink("loop.npz", folder / "loop.npz");
  EXPECT_ERROR(saved(one_point(), "folder.npz"), FileError, "Is a directory");
  EXPECT_ERROR(saved(one_point(), "pipe.npz"), FileError, "pipe or device");
  EXPECT_ERROR(saved(one_point(), "loop.npz"), FileError, "loop.npz");
}

TEST_F(Save, WritesThroughALinkAndKeepsPermissions) {
  std::ofstream(folder / "real.csv") << "old";
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder / "real.csv", owner_only);
  fs::create_symlink("real.csv", folder / "link.csv");
  save(one_point(), folder / "link.csv");
  EXPECT_TRUE(fs::is_symlink(folder / "link.csv"));
  EXPECT_EQ(contents_of(folder / "real.csv"), "x\n1\n");
  EXPECT_EQ(fs::status(folder / "real.csv").permissions(), owner_only);
}

TEST_F(Save, CsvHasTheShortestDigitsOfEachType) {
  const Batch columns = batch_of({
      {"f", column<float>({0.1F, -1e-20F})},
      {"d", column<double>({0.1 + 0.2, -std::numeric_limits<double>::min()})},
      {"n", column<std::int64_t>({7, std::numeric_limits<std::int64_t>::min()})},
      {"b", column<std::int32_t>({1, 0}).as(DType::boolean)},
      {"v", column<std::int32_t>({1, 2, 3, 4}).reshaped({2, 2})},
  });
  EXPECT_EQ(saved(columns, "a.csv"),
            "f,d,n,b,v_0,v_1\n"
            "0.1,0.30000000000000004,7,1,1,2\n"
            "-1e-20,-2.2250738585072014e-308,-9223372036854775808,0,3,4\n");
}

TEST_F(Save, CsvHeadersStayText) {
  Batch columns;
  for (const char* name : {"=1+1", " @a", "-b", "+c", "a-b", "a,\"b\"", "a;=b", "\tq"}) {
    columns.set(name, Array(DType::float32, {0}));
  }
  EXPECT_EQ(saved(columns, "a.csv"), "'=1+1,' @a,'-b,'+c,a-b,\"a,\"\"b\"\"\",\"a;=b\",\"'\tq\"\n");
}

TEST_F(Save, PlyHoldsIntegersExactlyOrRefuses) {
  const auto ply_with = [&](std::int64_t id) {
    return saved(batch_of({{"x", one_number()}, {"id", column<std::int64_t>({id})}}), "a.ply");
  };
  EXPECT_THAT(ply_with(-5), HasSubstr("property int id\n"));
  EXPECT_THAT(ply_with(std::int64_t{1} << 53), HasSubstr("property double id\n"));
  EXPECT_ERROR(ply_with((std::int64_t{1} << 53) + 1), InvalidInput, "too large for PLY");
}

TEST_F(Save, RefusesWhatAFormatCannotHold) {
  Batch columns = batch_of({{"a b", one_number()}, {"a_b", one_number()}, {"\x1b", one_number()}});
  EXPECT_ERROR(saved(columns, "a.vtp"), InvalidInput, "named x, y or z");
  columns.set("x", column<double>({1, 2}).reshaped({1, 2}));
  EXPECT_ERROR(saved(columns, "a.vtp"), InvalidInput, "'x' has shape (1, 2)");
  columns.set("x", one_number());
  EXPECT_ERROR(saved(columns, "a.vtp"), InvalidInput, "\"\\x1b\" has a character that XML");
  EXPECT_ERROR(saved(columns, "a.ply"), InvalidInput, "both be named \"a_b\"");
}

TEST_F(Save, AZipMemberIsCheckedByItsCrc) {
  io::AtomicFile file(folder / "a.zip");
  io::write_zip({{"a", "12", ""}, {"b", "1234", "56789"}}, file);
  file.commit();
  const auto second_member = [&] {
    io::ZipReader reader(folder / "a.zip");
    EXPECT_EQ(reader.entries().at(1).crc, 0xcbf43926);  // The check value of CRC-32.
    std::string text(9, ' ');
    reader.open(1);
    reader.read(text);
    reader.finish();
    return text;
  };
  EXPECT_EQ(second_member(), "123456789");

  std::string zip = contents_of(folder / "a.zip");
  zip[zip.find("56789")] = '0';
  std::ofstream(folder / "a.zip", std::ios::binary) << zip;
  EXPECT_ERROR(second_member(), InvalidInput, "CRC error");
}

TEST_F(Save, OnlyAbandonedFilesAreRemoved) {
  std::ofstream(folder / ".headrace-1-1.tmp") << "killed";
  io::AtomicFile living(folder / "a");
  living.write("first");
  io::remove_abandoned_files(folder);
  EXPECT_FALSE(fs::exists(folder / ".headrace-1-1.tmp"));

  io::AtomicFile rival(folder / "a");
  rival.write("second");
  living.commit_if_absent();
  rival.commit_if_absent();
  EXPECT_EQ(contents_of(folder / "a"), "first");
}

}  // namespace
}  // namespace headrace::test
