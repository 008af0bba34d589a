// A split's `shapes`, and what to sample from them.

#include <map>

#include "dataset/inputs.hpp"
#include "dataset/section.hpp"
#include "headrace/geometry_source.hpp"
#include "pipeline/staged.hpp"
#include "recipe/shape.hpp"
#include "recipe/values.hpp"

namespace headrace::dataset {
namespace {

using recipe::located;

/// Passes on what was found when inline shapes were read, as a file's item does when it is made.
class WithWarnings final : public pipeline::Staged {
 public:
  WithWarnings(const Source& source, std::map<std::int64_t, std::vector<std::string>> warnings)
      : Staged(source.impl().traits(), source), warnings_(std::move(warnings)) {}

  pipeline::Pending start(const Item& item) const override {
    if (const auto found = warnings_.find(item.index); found != warnings_.end()) {
      for (const std::string& warning : found->second) warn(warning);
    }
    return pipeline::start(model(), item);
  }

  std::uint64_t fingerprint() const override { return model().impl().fingerprint(); }

 private:
  std::map<std::int64_t, std::vector<std::string>> warnings_;
};

}  // namespace

Source read_shapes(const Config& shapes, Section& split) {
  SampleRequest request{.dtype = DType::float32};
  ShapeOptions options;
  split.read("num_points", request.count);
  read_word(split, "sample_type", request.type, parse_sample_type);
  read_word(split, "sequence", request.sequence, parse_sequence);
  if (const auto fixed = split.get("quasirandom"); fixed && fixed->as_bool()) {
    if (split.get("sequence")) fixed->impl().place.fail("give quasirandom or sequence, not both");
    request.sequence = Sequence::fixed_halton;
  }
  read_word(split, "dtype", request.dtype, parse_dtype);
  read_word(split, "criteria", request.criteria, [](auto& text) { return Expr::parse(text); });
  read_word(split, "density", request.density, [](auto& text) { return Expr::parse(text); });
  split.read("partner", request.partner);
  split.read("requested_vars", request.columns);
  split.read("part", request.parts);
  split.read("distance_to", request.distance_to);
  split.read("extra", request.extra);
  split.read("parts", request.part_names);
  split.read("flip_interior", request.flip_interior);
  split.read("airtight", options.airtight);
  split.read("repair", options.mesh.repair);
  read_word(split, "nested", options.mesh.nested, nested_named);
  read_word(split, "normalize", options.normalize, parse_normalize);
  split.read("sigma", request.sigma);
  split.read("resolution", request.resolution);
  if (const auto angle = split.get("angle")) request.angle = angle->as_real();
  if (const auto bounds = split.get("bounds")) read_bounds(*bounds, request.bounds);
  split.finish();

  std::vector<ShapeOrPath> inputs;
  std::map<std::int64_t, std::vector<std::string>> warnings;
  for (const Config& each : one_or_more(shapes)) {
    if (each.impl().is_mapping()) {
      ShapeFile file =
          recipe::shape_from(*config::node_of(each.impl()), each.folder(), options.mesh);
      if (!file.warnings.empty()) warnings[std::ssize(inputs)] = std::move(file.warnings);
      inputs.emplace_back(std::move(file.shape));
    } else {
      for (const std::filesystem::path& file : files_matching(each)) inputs.emplace_back(file);
    }
  }
  Source source =
      located(shapes.impl().place, [&] { return geometry_source(inputs, request, options); });
  if (warnings.empty()) return source;
  return Source(std::make_shared<WithWarnings>(source, std::move(warnings)));
}

}  // namespace headrace::dataset
