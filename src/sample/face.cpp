#include "sample/face.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "cpu/run_tape.hpp"
#include "cuda/image.hpp"

namespace headrace::sample {
namespace {

using shape::Patch;

bool selects(const std::string& name, const std::string& part) {
  return part.starts_with(name) && (part.size() == name.size() || part[name.size()] == '.');
}

void check_parts(const std::vector<std::string>& wanted, std::span<const std::string> known) {
  constexpr std::size_t most_listed = 50;
  for (const std::string& name : wanted) {
    if (std::ranges::any_of(known, [&](const auto& part) { return selects(name, part); })) continue;
    if (known.empty()) fail("there is no part '{}'; the shape has no named parts", name);
    fail("there is no part '{}'; the parts are: {}{}", name,
         fmt::join(known.first(std::min(known.size(), most_listed)), ", "),
         known.size() > most_listed ? ", ..." : "");
  }
}

std::shared_ptr<const expr::Tape> compile(const Patch& patch, const shape::ParameterSpace& space) {
  std::vector<std::string> inputs(Patch::variables.begin(), Patch::variables.end());
  inputs.insert(inputs.end(), space.names().begin(), space.names().end());
  const Expr outputs[] = {patch.position.x, patch.position.y, patch.position.z, patch.normal.x,
                          patch.normal.y,   patch.normal.z,   patch.density};
  return std::make_shared<expr::Tape>(outputs, inputs);
}

/// Calls `visit(density)` for `count` rows, with u and v both `place_of(row)`, and each scenario
/// twice for parameters.
template <class PlaceOf, class Visit>
void for_densities(const Face& face, std::size_t count, const PlaceOf& place_of,
                   const Visit& visit) {
  const shape::ParameterSpace& space = face.body->space();
  for (std::size_t first = 0; first < count; first += cpu::block_size) {
    const std::size_t size = std::min(cpu::block_size, count - first);
    cpu::Scratch scratch;
    const shape::Rows rows = space.scenarios(first, size, scratch, 2);
    double* const places = scratch.column(size);
    for (std::size_t i = 0; i < size; ++i) places[i] = place_of(first + i);
    double* const density = scratch.column(size);
    face.map(rows, Subset::all(size), {places, places, places}, rows.points, scratch.triple(size),
             density);
    std::for_each_n(density, size, visit);
  }
}

Face with_peak(Face face) {
  const bool varies = face.body->leaves()[face.leaf].varies();
  const double start = face.triangles ? 0.5 : 0;
  double least = HUGE_VAL;
  for_densities(
      face, varies ? 2 * face.body->space().scenario_count() : 2,
      [&](std::size_t row) { return start + 0.25 * static_cast<double>(row % 2); },
      [&](double density) {
        face.peak_density = std::max(face.peak_density, density);
        least = std::min(least, density);
      });
  face.is_even = !varies && least == face.peak_density;
  return face;
}

}  // namespace

void Face::map(const shape::Rows& rows, Subset subset, Columns3 uniform, Columns3 points,
               Columns3 normals, double* density) const {
  const std::size_t count = subset.count;
  if (triangles) {
    cpu::kernels().sample_surface(triangles->view(), count, uniform, points, normals);
    std::fill_n(density, count, triangles->area());
  } else {
    cpu::Scratch scratch;
    const std::size_t own = Patch::variables.size();
    auto** const inputs = scratch.column<double*>(own + body->space().names().size());
    for (int i = 0; i < 2; ++i) {
      inputs[i] = uniform[i];
      const std::size_t cosine = 2 + 2 * i;
      inputs[cosine] = scratch.column(count);
      inputs[cosine + 1] = scratch.column(count);
      if (patch->reads(cosine) || patch->reads(cosine + 1)) {
        cpu::kernels().unit_circle(count, uniform[i], inputs[cosine], inputs[cosine + 1]);
      }
    }
    for (std::size_t i = 0; i < body->space().names().size(); ++i) {
      inputs[own + i] =
          patch->reads(own + i) ? subset.gather(rows.parameters[i], scratch) : nullptr;
    }
    double* const outputs[] = {points.x,  points.y,  points.z, normals.x,
                               normals.y, normals.z, density};
    cpu::run_tape(*patch, count, inputs, outputs);
  }
  body->leaves()[leaf].place_boundary(rows, subset, points, normals, density);
}

double Face::area() const {
  if (is_even) return peak_density;
  // For a smooth periodic density, the error of the plain mean falls exponentially.
  constexpr std::size_t count = 8192;
  double sum = 0;
  for_densities(
      *this, count, [](std::size_t row) { return (static_cast<double>(row) + 0.5) / count; },
      [&](double density) { sum += density; });
  return sum / count;
}

std::vector<Face> faces_of(const shape::Body& body, const std::vector<std::string>& parts) {
  check_parts(parts, body.assembly().parts);
  std::vector<Face> faces;
  std::map<const Patch*, std::shared_ptr<const expr::Tape>> tapes;
  for (std::uint32_t leaf = 0; leaf < body.leaves().size(); ++leaf) {
    const shape::LeafSpec& spec = body.leaves()[leaf].spec();
    std::vector<bool> chosen;
    chosen.reserve(spec.parts.size());
    for (const std::string& part : spec.parts) {
      chosen.push_back(parts.empty() ||
                       std::ranges::any_of(parts, [&](auto& name) { return selects(name, part); }));
    }
    const auto chosen_count = std::ranges::count(chosen, true);
    if (spec.mesh != nullptr && chosen_count > 0) {
      if (chosen_count == std::ssize(chosen)) chosen.clear();
      auto triangles = spec.mesh->solid->surface(chosen, spec.mesh->airtight);
      if (triangles->area() > 0) {
        faces.push_back(with_peak({&body, leaf, nullptr, std::move(triangles)}));
      }
    }
    for (std::size_t i = 0; i < chosen.size() && spec.primitive != nullptr; ++i) {
      if (!chosen[i]) continue;
      auto& tape = tapes[&spec.primitive->patches[i]];
      if (!tape) tape = compile(spec.primitive->patches[i], body.space());
      faces.push_back(with_peak({&body, leaf, tape}));
    }
  }

  std::erase_if(faces, [](const Face& face) { return face.peak_density == 0; });
  return faces;
}

const cuda::FaceView* view_of(const std::vector<Face>& faces, cuda::Image& image) {
  // Copies of a leaf share their tapes and triangles.
  std::map<const void*, cuda::FaceView> shared;
  std::vector<cuda::FaceView> views;
  views.reserve(faces.size());
  for (const Face& face : faces) {
    const void* const source =
        face.patch ? static_cast<const void*>(face.patch.get()) : face.triangles.get();
    const auto [found, is_new] = shared.try_emplace(source);
    cuda::FaceView& view = found->second;
    if (is_new && face.patch) {
      view.patch = image.tape(face.patch->view(), 7);
    } else if (is_new) {
      view.triangles = face.triangles->view(image);
      view.area = face.triangles->area();
    }
    view.leaf = face.leaf;
    view.peak_density = face.peak_density;
    views.push_back(view);
  }
  return image(views);
}

}  // namespace headrace::sample
