#include "headrace/sample.hpp"

#include <array>
#include <iterator>
#include <memory>
#include <sstream>

#include <fmt/ranges.h>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "finished.hpp"
#include "outputs.hpp"

namespace headrace::cli {
namespace {

constexpr const char* sample_footer = R"(Columns:
  --surface                 x y z, normal_x normal_y normal_z, area
  --interior, --exterior    x y z, sdf, sdf__x sdf__y sdf__z, area
  --near-surface            x y z, sdf, sdf__x sdf__y sdf__z
A 1-D or 2-D shape has fewer columns, and each parameter adds one.
--extra adds the boundary's closest point, its part as a number in the list of
'headrace info', and its face in the input file.
sdf is positive inside. area is each point's share of the area or volume sampled.

Several inputs are shared among the ranks of torchrun, mpiexec or srun. Those whose
outputs are finished are skipped, so a run that was stopped can be started again.

Examples:
  headrace sample pump.stl --interior 100000 -o pump.npz
  headrace sample pump.stl --interior 50000 -o look.png
  headrace sample pump.stl --surface 5000 --part inlet --part outlet -o ends.vtp
  headrace sample wing.obj --exterior 1e6 --bounds -2 -1 -1 6 1 1 -o air.npz
  headrace sample heat_sink.yaml --surface 5000 --where 'z > 0' -o top.csv
  headrace sample scans/*.obj --near-surface 250000 --sigma 0.01 -o points/)";

struct RegionOption {
  const char* name;
  SampleType type;
  bool is_outside;
  const char* help;
};

constexpr std::array<RegionOption, 4> region_options{{
    {"--surface", SampleType::surface, false, "Points on the surface, with normals"},
    {"--interior", SampleType::volume, false,
     "Points inside, with signed distance and its gradient"},
    {"--exterior", SampleType::volume, true, "The same for points outside, within --bounds"},
    {"--near-surface", SampleType::near_surface, false,
     "The same for points scattered about the surface"},
}};

struct Arguments {
  std::vector<std::string> inputs;
  std::string output;
  std::optional<std::string> format;
  /// All that were asked for. Only one is allowed.
  std::vector<RegionOption> regions;
  SampleRequest points;
  /// How many axes --bounds has, or 0 without it.
  int bounds_dims = 0;
  MeshOptions mesh;
  bool overwrite = false;
};

constexpr std::array<const char*, 3> bounds_forms{"XMIN XMAX", "XMIN YMIN XMAX YMAX",
                                                  "XMIN YMIN ZMIN XMAX YMAX ZMAX"};

void parse_bounds(const std::string& words, Arguments& arguments) {
  std::istringstream stream(words);
  const std::vector<std::string> texts(std::istream_iterator<std::string>(stream), {});
  if (texts.size() != 2 && texts.size() != 4 && texts.size() != 6) {
    throw UsageError(fmt::format("--bounds needs {}, or 4 numbers in 2-D and 2 in 1-D, not '{}'",
                                 bounds_forms[2], words));
  }
  const int dims = arguments.bounds_dims = static_cast<int>(texts.size() / 2);
  arguments.points.bounds = {};
  for (int axis = 0; axis < dims; ++axis) {
    const double low = parse_number("--bounds", texts[axis]);
    const double high = parse_number("--bounds", texts[dims + axis]);
    arguments.points.bounds[axis] = {low, high};
    if (low >= high) {
      throw UsageError(fmt::format(
          "--bounds has {} running from {} to {}; give the low corner and then the high one: {}",
          "xyz"[axis], texts[axis], texts[dims + axis], bounds_forms[dims - 1]));
    }
  }
}

void check_options_apply(const Arguments& arguments) {
  if (arguments.regions.size() != 1) {
    throw UsageError("give exactly one of --surface, --interior, --exterior and --near-surface");
  }
  const auto [name, type, is_outside, help] = arguments.regions.front();
  const auto refuse_if = [name = name](bool misplaced, const char* option, const char* home) {
    if (misplaced) throw UsageError(fmt::format("{} is for {}, not {}", option, home, name));
  };
  const bool volume = type == SampleType::volume;
  refuse_if(arguments.bounds_dims > 0 && !volume, "--bounds", "--interior and --exterior");
  refuse_if(!arguments.points.parts.empty() && volume, "--part", "--surface and --near-surface");
  refuse_if(!arguments.points.distance_to.empty() && type == SampleType::surface, "--distance-to",
            "--interior, --exterior and --near-surface");
  refuse_if(arguments.points.density && type == SampleType::near_surface, "--density",
            "--surface, --interior and --exterior");
  refuse_if(!arguments.points.partner.empty() && type != SampleType::surface, "--partner",
            "--surface");
  refuse_if(!arguments.points.sigma.empty() && type != SampleType::near_surface, "--sigma",
            "--near-surface");
  if (type == SampleType::near_surface && arguments.points.sigma.empty()) {
    throw UsageError("--near-surface needs --sigma, the points' spread in the shape's units");
  }
}

Batch draw_points(const Shape& shape, const Arguments& arguments) {
  if (arguments.bounds_dims > 0 && arguments.bounds_dims != shape.dims()) {
    throw InvalidInput(fmt::format("the shape is {}-D, so --bounds needs {}", shape.dims(),
                                   bounds_forms[shape.dims() - 1]));
  }
  return sample_points(shape, arguments.points);
}

/// All that decides an output's contents, its input aside. Records of finished outputs hold this,
/// so a newer option is added only when it is set.
std::string options_of(const Arguments& arguments) {
  const SampleRequest& points = arguments.points;
  const Bounds box = narrowed({}, points.bounds, 3).value_or(Bounds{});
  return fmt::format(
      "{} {} bounds=({} {}) where={:?} parts=[{:?}] sigma={} sequence={} seed={} {} repair={} "
      "{}{}{}{}{}{}{}",
      arguments.regions.front().name, points.count, fmt::join(box.low, " "),
      fmt::join(box.high, " "), points.criteria ? points.criteria->text() : "",
      fmt::join(points.parts, " "),
      points.sigma.empty() ? "0" : fmt::to_string(fmt::join(points.sigma, ",")),
      static_cast<int>(points.sequence), points.seed, name_of(points.dtype), arguments.mesh.repair,
      kind_of(points.backend), points.extra.empty() ? "" : " extra=", fmt::join(points.extra, ","),
      points.distance_to.empty()
          ? ""
          : fmt::format(" distance_to={:?}", fmt::join(points.distance_to, " ")),
      arguments.mesh.nested == Nested::as_wound
          ? ""
          : fmt::format(" nested={}", static_cast<int>(arguments.mesh.nested)),
      points.density ? fmt::format(" density={:?}", points.density->text()) : "",
      points.partner.empty() ? "" : fmt::format(" partner={:?}", fmt::join(points.partner, " ")));
}

/// False if the output is finished already.
bool sample_one(const Arguments& arguments, const std::filesystem::path& input,
                const std::filesystem::path& output, std::string_view label) {
  ProgressBar bar(label);
  const Watcher watcher(std::bind_front(&ProgressBar::update, &bar));
  std::optional<OutputRecord> record;
  const bool goes_to_folder = output != arguments.output;
  if (goes_to_folder) record.emplace(output, input, options_of(arguments));
  if (arguments.inputs.size() > 1 && !arguments.overwrite && record && record->proves_finished()) {
    return false;
  }

  check_save_path(output);
  const Input loaded = load_input(input, arguments.mesh);
  require_inputs_spared({loaded.other_files.begin(), loaded.other_files.end()}, {output});
  const Batch points = draw_points(loaded.shape, arguments);
  const auto write = [&] {
    write_safely([&] { save(points, output, {.shape = loaded.shape}); }, bar);
  };
  if (record) {
    record->write(write);
  } else {
    write();
  }
  if (stderr_is_terminal()) {
    print_note(
        fmt::format("{}: {} points", output.string(), fmt::group_digits(arguments.points.count)));
  }
  return true;
}

Status run_sample(const Arguments& arguments) {
  check_options_apply(arguments);
  try {
    check_request(arguments.points);
  } catch (const InvalidInput& error) {
    throw UsageError(error.what());
  }
  const Shard shard = arguments.inputs.size() > 1 ? find_shard() : Shard{};
  const auto outputs = plan_outputs(arguments.inputs, arguments.output, arguments.format);
  announce_share(shard, "inputs");
  std::size_t written = 0;
  std::size_t skipped = 0;
  std::size_t failures = 0;
  for (std::size_t i = shard.rank; i < outputs.size(); i += shard.world_size) {
    const std::filesystem::path input = arguments.inputs[i];
    const std::string place =
        outputs.size() > 1 ? fmt::format("{}/{} ", i + 1, outputs.size()) : "";
    try {
      ++(sample_one(arguments, input, outputs[i], place + input.filename().string()) ? written
                                                                                     : skipped);
    } catch (const GpuError&) {
      throw;  // It is no input's fault, and the next would meet it too.
    } catch (const FileError& error) {
      print_error(error.what());
      ++failures;
    } catch (const std::exception& error) {
      print_error(about(input, message_of(error)));
      ++failures;
    }
  }
  const std::size_t own = written + skipped + failures;
  if (skipped > 0) {
    print_note(
        fmt::format("skipped {} of {} inputs, whose outputs are finished; --overwrite redoes "
                    "them",
                    skipped, own));
  }
  if (failures > 0 && outputs.size() > 1) {
    print_error(fmt::format("{} of {} inputs failed; {} written to '{}'", failures, own, written,
                            arguments.output));
  }
  return failures == 0 ? Status::success : Status::bad_input;
}

void add_region_options(CLI::App& command, Arguments& arguments) {
  for (const RegionOption& option : region_options) {
    add_value(command, option.name, "N", option.help, [&](const std::string& text) {
      arguments.regions.push_back(option);
      arguments.points.type = option.type;
      arguments.points.flip_interior = option.is_outside;
      arguments.points.count = parse_count(option.name, text, std::int64_t{1} << 53);
    })->group("Points (give one)");
  }
}

void add_where_options(CLI::App& command, Arguments& arguments) {
  add_value(command, "--bounds", "LOW... HIGH...",
            "Corners of the box for --interior or --exterior (default: the shape's own)",
            [&](const std::string& words) { parse_bounds(words, arguments); });
  add_value(
      command, "--where", "EXPR", "Only points where this holds, such as 'x > 0 and y < 1'",
      [&](const std::string& text) {
        if (arguments.points.criteria.emplace(Expr::parse(text)).is_condition()) return;
        throw UsageError(fmt::format("--where needs a condition, such as 'x > 0', not '{}'", text));
      });
  add_value(command, "--density", "EXPR",
            "Draw points in proportion to this, such as '1 / (sdf + 0.01)'",
            [&](const std::string& text) { arguments.points.density = Expr::parse(text); });
  command
      .add_option("--part", arguments.points.parts,
                  "Only this part of the surface; may be repeated. 'info' lists them")
      ->allow_extra_args(false)
      ->option_text("NAME");
  command
      .add_option("--partner", arguments.points.partner,
                  "Pair the points of --part with their images on this part")
      ->allow_extra_args(false)
      ->option_text("NAME");
  add_value(command, "--sigma", "S[,S...]",
            "The deviation of --near-surface points, in the shape's units",
            [&](const std::string& text) {
              for (std::size_t start = 0; start <= text.size();) {
                const std::string one = text.substr(start, text.find(',', start) - start);
                if (arguments.points.sigma.emplace_back(parse_number("--sigma", one)) <= 0)
                  throw UsageError("--sigma must be positive, not " + one);
                start += one.size() + 1;
              }
            });
}

void add_how_options(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--distance-to", arguments.points.distance_to,
                  "Measure sdf to this part alone, such as a wall; may be repeated")
      ->allow_extra_args(false)
      ->option_text("NAME");
  command
      .add_option("--extra", arguments.points.extra,
                  "Also these columns: part, face or closest; may be repeated")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->option_text("NAME");
  add_value(command, "--sequence", "S", "random (default), halton or sobol",
            [&](const std::string& text) { arguments.points.sequence = parse_sequence(text); });
  add_value(command, "--seed", "S", "The same seed gives the same points (default: 0)",
            [&](const std::string& text) { arguments.points.seed = parse_seed("--seed", text); });
  add_value(command, "--dtype", "T", "float64 (default) or float32, which is faster",
            [&](const std::string& text) {
              if (text != "float32" && text != "float64") {
                throw UsageError(fmt::format("--dtype needs float32 or float64, not '{}'", text));
              }
              arguments.points.dtype = parse_dtype(text);
            });
  add_value(command, "--backend", "B", "cpu (default), or cuda or cuda:N to sample on a GPU",
            [&](const std::string& text) { arguments.points.backend = parse_backend(text); });
  add_threads(command);
  add_mesh_options(command, arguments.mesh);
}

}  // namespace

Action define_sample(CLI::App& command) {
  const auto arguments = std::make_shared<Arguments>();
  command.description("Draw points on, inside or around meshes and shapes, and save them.");
  command.footer(sample_footer);
  command.add_option("INPUT", arguments->inputs, "Meshes, or shapes in YAML")
      ->option_text("...")
      ->required();
  command
      .add_option("-o,--output", arguments->output,
                  "A .npz, .vtp, .csv, .ply or .png file, or a folder for many inputs")
      ->option_text("OUT")
      ->required();
  add_value(command, "--format", "F", "For a folder: npz (default), vtp, csv, ply or png",
            [&format = arguments->format](const std::string& text) { format = text; })
      ->check(CLI::IsMember({"npz", "vtp", "csv", "ply", "png"}).description(""));
  command.add_flag("--overwrite", arguments->overwrite,
                   "Of several inputs, also redo those whose outputs are finished");
  add_region_options(command, *arguments);
  add_where_options(command, *arguments);
  add_how_options(command, *arguments);
  return [arguments] { return run_sample(*arguments); };
}

}  // namespace headrace::cli
