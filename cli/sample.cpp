#include "headrace/sample.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <sstream>

#include <fmt/format.h>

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

enum class Region : std::uint8_t { surface, interior, exterior, near_surface };

struct RegionOption {
  Region region;
  const char* name;
  const char* help;
};

constexpr std::array<RegionOption, 4> region_options{{
    {Region::surface, "--surface", "Points on the surface, with normals"},
    {Region::interior, "--interior", "Points inside, with signed distance and its gradient"},
    {Region::exterior, "--exterior", "The same for points outside, within --bounds"},
    {Region::near_surface, "--near-surface", "The same for points scattered about the surface"},
}};

struct SampleRequest {
  std::vector<std::string> inputs;
  std::string output;
  std::optional<std::string> format;
  /// All that were asked for. Only one is allowed.
  std::vector<RegionOption> regions;
  std::int64_t count = 0;
  std::optional<Bounds> bounds;
  int bounds_dims = 0;
  std::optional<Expr> where;
  std::vector<std::string> parts;
  std::optional<double> sigma;
  Sequence sequence = Sequence::random;
  std::uint64_t seed = 0;
  DType dtype = DType::float64;
  Backend backend;
  MeshOptions mesh;
  bool overwrite = false;
};

constexpr std::array<const char*, 3> bounds_forms{"XMIN XMAX", "XMIN YMIN XMAX YMAX",
                                                  "XMIN YMIN ZMIN XMAX YMAX ZMAX"};

void parse_bounds(const std::string& words, SampleRequest& request) {
  std::istringstream stream(words);
  const std::vector<std::string> texts(std::istream_iterator<std::string>(stream), {});
  if (texts.size() != 2 && texts.size() != 4 && texts.size() != 6) {
    throw UsageError(fmt::format("--bounds needs {}, or 4 numbers in 2-D and 2 in 1-D, not '{}'",
                                 bounds_forms[2], words));
  }
  const int dims = request.bounds_dims = static_cast<int>(texts.size() / 2);
  Bounds& bounds = request.bounds.emplace();
  for (int axis = 0; axis < dims; ++axis) {
    bounds.low[axis] = parse_number("--bounds", texts[axis]);
    bounds.high[axis] = parse_number("--bounds", texts[dims + axis]);
    if (bounds.low[axis] >= bounds.high[axis]) {
      throw UsageError(fmt::format(
          "--bounds has {} running from {} to {}; give the low corner and then the high one: {}",
          "xyz"[axis], texts[axis], texts[dims + axis], bounds_forms[dims - 1]));
    }
  }
}

void check_options_apply(const SampleRequest& request) {
  if (request.regions.size() != 1) {
    throw UsageError("give exactly one of --surface, --interior, --exterior and --near-surface");
  }
  const auto [region, name, help] = request.regions.front();
  const auto refuse_if = [name = name](bool misplaced, const char* option, const char* home) {
    if (misplaced) throw UsageError(fmt::format("{} is for {}, not {}", option, home, name));
  };
  const bool volume = region == Region::interior || region == Region::exterior;
  refuse_if(request.bounds && !volume, "--bounds", "--interior and --exterior");
  refuse_if(!request.parts.empty() && volume, "--part", "--surface and --near-surface");
  refuse_if(request.sigma && region != Region::near_surface, "--sigma", "--near-surface");
  if (region == Region::near_surface && !request.sigma) {
    throw UsageError("--near-surface needs --sigma, the points' spread in the shape's units");
  }
}

Batch draw_points(const Shape& shape, const SampleRequest& request) {
  if (request.bounds && request.bounds_dims != shape.dims()) {
    throw InvalidInput(fmt::format("the shape is {}-D, so --bounds needs {}", shape.dims(),
                                   bounds_forms[shape.dims() - 1]));
  }
  const auto with_shared = [&](auto options) {
    options.criteria = request.where;
    options.seed = request.seed;
    options.sequence = request.sequence;
    options.dtype = request.dtype;
    options.backend = request.backend;
    return options;
  };
  const Region region = request.regions.front().region;
  if (region == Region::surface) {
    return sample_boundary(shape, request.count,
                           with_shared(BoundaryOptions{.parts = request.parts}));
  }
  if (region == Region::near_surface) {
    return sample_near_surface(shape, request.count, *request.sigma,
                               with_shared(NearSurfaceOptions{.parts = request.parts}));
  }
  return sample_interior(shape, request.count,
                         with_shared(InteriorOptions{.bounds = request.bounds,
                                                     .flip_interior = region == Region::exterior,
                                                     .compute_sdf_derivatives = true}));
}

/// All that decides an output's contents, its input aside.
std::string options_of(const SampleRequest& request) {
  const Bounds box = request.bounds.value_or(Bounds{});
  return fmt::format(
      "{} {} bounds=({} {}) where={:?} parts=[{:?}] sigma={} sequence={} seed={} {} repair={} {}",
      request.regions.front().name, request.count, fmt::join(box.low, " "),
      fmt::join(box.high, " "), request.where ? request.where->text() : "",
      fmt::join(request.parts, " "), request.sigma.value_or(0), static_cast<int>(request.sequence),
      request.seed, name_of(request.dtype), request.mesh.repair,
      request.backend.is_cuda ? "cuda" : "cpu");
}

/// False if the output is finished already.
bool sample_one(const SampleRequest& request, const std::filesystem::path& input,
                const std::filesystem::path& output, std::string_view label) {
  ProgressBar bar(label);
  const Watcher watcher(std::bind_front(&ProgressBar::update, &bar));
  std::optional<OutputRecord> record;
  const bool goes_to_folder = output != request.output;
  if (goes_to_folder) record.emplace(output, input, options_of(request));
  if (request.inputs.size() > 1 && !request.overwrite && record && record->proves_finished()) {
    return false;
  }

  check_save_path(output);
  const Input loaded = load_input(input, request.mesh);
  require_inputs_spared({loaded.other_files.begin(), loaded.other_files.end()}, {output});
  const Batch points = draw_points(loaded.shape, request);
  const auto save = [&] { save_output(points, output, {.shape = loaded.shape}, bar); };
  if (record) {
    record->write(save);
  } else {
    save();
  }
  if (stderr_is_terminal()) {
    print_note(fmt::format("{}: {} points", output.string(), fmt::group_digits(request.count)));
  }
  return true;
}

Status run_sample(const SampleRequest& request) {
  check_options_apply(request);
  const Shard shard = request.inputs.size() > 1 ? find_shard() : Shard{};
  const auto outputs = plan_outputs(request.inputs, request.output, request.format);
  announce_share(shard, "inputs");
  std::size_t written = 0;
  std::size_t skipped = 0;
  std::size_t failures = 0;
  for (std::size_t i = shard.rank; i < outputs.size(); i += shard.world_size) {
    const std::filesystem::path input = request.inputs[i];
    const std::string place =
        outputs.size() > 1 ? fmt::format("{}/{} ", i + 1, outputs.size()) : "";
    try {
      ++(sample_one(request, input, outputs[i], place + input.filename().string()) ? written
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
                            request.output));
  }
  return failures == 0 ? Status::success : Status::bad_input;
}

void add_region_options(CLI::App& command, SampleRequest& request) {
  for (const RegionOption& option : region_options) {
    add_value(command, option.name, "N", option.help, [&](const std::string& text) {
      request.regions.push_back(option);
      request.count = parse_count(option.name, text, std::int64_t{1} << 53);
    })->group("Points (give one)");
  }
}

void add_where_options(CLI::App& command, SampleRequest& request) {
  add_value(command, "--bounds", "LOW... HIGH...",
            "Corners of the box for --interior or --exterior (default: the shape's own)",
            [&](const std::string& words) { parse_bounds(words, request); });
  add_value(
      command, "--where", "EXPR", "Only points where this holds, such as 'x > 0 and y < 1'",
      [&](const std::string& text) {
        if (request.where.emplace(Expr::parse(text)).is_condition()) return;
        throw UsageError(fmt::format("--where needs a condition, such as 'x > 0', not '{}'", text));
      });
  command
      .add_option("--part", request.parts,
                  "Only this part of the surface; may be repeated. 'info' lists them")
      ->allow_extra_args(false)
      ->option_text("NAME");
  add_value(command, "--sigma", "S", "The deviation of --near-surface points, in the shape's units",
            [&](const std::string& text) {
              request.sigma = parse_number("--sigma", text);
              if (*request.sigma <= 0) throw UsageError("--sigma must be positive, not " + text);
            });
}

void add_how_options(CLI::App& command, SampleRequest& request) {
  add_value(command, "--sequence", "S", "random (default), halton or sobol",
            [&](const std::string& text) { request.sequence = parse_sequence(text); });
  add_value(command, "--seed", "S", "The same seed gives the same points (default: 0)",
            [&](const std::string& text) { request.seed = parse_seed("--seed", text); });
  add_value(command, "--dtype", "T", "float64 (default) or float32, which is faster",
            [&](const std::string& text) {
              if (text != "float32" && text != "float64") {
                throw UsageError(fmt::format("--dtype needs float32 or float64, not '{}'", text));
              }
              request.dtype = parse_dtype(text);
            });
  add_value(command, "--backend", "B", "cpu (default), or cuda or cuda:N to sample on a GPU",
            [&](const std::string& text) { request.backend = parse_backend(text); });
  add_threads(command);
  add_no_repair(command, request.mesh);
}

}  // namespace

Action define_sample(CLI::App& command) {
  const auto request = std::make_shared<SampleRequest>();
  command.description("Draw points on, inside or around meshes and shapes, and save them.");
  command.footer(sample_footer);
  command.add_option("INPUT", request->inputs, "Meshes, or shapes in YAML")
      ->option_text("...")
      ->required();
  command
      .add_option("-o,--output", request->output,
                  "A .npz, .vtp, .csv, .ply or .png file, or a folder for many inputs")
      ->option_text("OUT")
      ->required();
  add_value(command, "--format", "F", "For a folder: npz (default), vtp, csv, ply or png",
            [&format = request->format](const std::string& text) { format = text; })
      ->check(CLI::IsMember({"npz", "vtp", "csv", "ply", "png"}).description(""));
  command.add_flag("--overwrite", request->overwrite,
                   "Of several inputs, also redo those whose outputs are finished");
  add_region_options(command, *request);
  add_where_options(command, *request);
  add_how_options(command, *request);
  return [request] { return run_sample(*request); };
}

}  // namespace headrace::cli
