#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include <gtest/gtest.h>

#include "headrace/distance.hpp"
#include "headrace/primitives.hpp"
#include "headrace/sample.hpp"

// Within headrace::test, these objects hide the library's functions of the same names. So one suite
// serves every back end: with HEADRACE_TEST_CUDA set, each call goes to the CUDA back end, and its
// result is also held to the CPU's, row by row.

namespace headrace::test {

inline bool tests_cuda() { return std::getenv("HEADRACE_TEST_CUDA") != nullptr; }

/// Ends the program with the status that CTest reports as skipped.
class GpuOrSkip : public testing::Environment {
  void SetUp() override {
    try {
      if (tests_cuda()) headrace::sample_boundary(point_1d(0), 0, {.backend = Backend::cuda()});
    } catch (const GpuError& error) {
      const std::string_view said = error.what();
      if (!said.starts_with("there is no CUDA GPU") && !said.starts_with("this headrace was built"))
        throw;
      std::cout << "skipped: " << error.what() << '\n';
      std::exit(77);
    }
  }
};
inline const auto* const gpu_or_skip = testing::AddGlobalTestEnvironment(new GpuOrSkip);

inline void expect_agreement(const Shape& shape, const Batch& cpu, const Batch& cuda) {
  ASSERT_EQ(cpu.names(), cuda.names());
  double size = 0;
  for (int axis = 0; axis < 3; ++axis) {
    size =
        std::max({size, std::abs(shape.bounds().low[axis]), std::abs(shape.bounds().high[axis])});
  }
  for (const auto& [name, array] : cpu) {
    ASSERT_EQ(array.dtype(), cuda.at(name).dtype());
    ASSERT_EQ(array.shape(), cuda.at(name).shape());
    const Array expected = array.as(DType::float64);
    const Array found = cuda.at(name).as(DType::float64);
    const bool is_slope = name.starts_with("sdf__");
    const double error = (array.dtype() == DType::float32 ? 2e-6 : 1e-12) * (is_slope ? 1e4 : 1);
    const double unit = is_slope || name.starts_with("normal_") ? 1 : size;
    std::size_t misses = 0;
    for (std::size_t i = 0; i < array.size(); ++i) {
      const double a = expected.values<double>()[i];
      const double b = found.values<double>()[i];
      misses += std::size_t{a != b && !(std::abs(a - b) <= error * std::max(unit, std::abs(a)))};
    }
    // On a crease, either side's gradient is right.
    EXPECT_LE(misses, is_slope ? array.size() / 100 : 0) << name << ", of " << array.size();
  }
}

/// `call(backend)` gives a Batch.
template <class Call>
Batch on_tested_backend(const Shape& shape, const Call& call) {
  if (!tests_cuda()) return call(Backend{});
  const Batch on_gpu = call(Backend::cuda());
  for (const auto& [name, array] : on_gpu) EXPECT_NE(array.gpu(), nullptr) << name;
  Batch result = on_gpu.to_host();
  expect_agreement(shape, call(Backend{}), result);
  return result;
}

/// A filter runs only on the CPU.
template <class Options, class Sample>
Batch sampled(const Shape& shape, Options options, const Sample& sample) {
  if (options.filter) return sample(options);
  return on_tested_backend(shape, [&](Backend backend) {
    options.backend = backend;
    return sample(options);
  });
}

inline Batch batch_of(const Array& array) {
  Batch batch;
  batch.set("value", array);
  return batch;
}

inline constexpr auto sample_boundary = [](const Shape& shape, std::int64_t count,
                                           const BoundaryOptions& options = {}) {
  return sampled(shape, options,
                 [&](auto& own) { return headrace::sample_boundary(shape, count, own); });
};

inline constexpr auto sample_interior = [](const Shape& shape, std::int64_t count,
                                           const InteriorOptions& options = {}) {
  return sampled(shape, options,
                 [&](auto& own) { return headrace::sample_interior(shape, count, own); });
};

inline constexpr auto sample_near_surface = [](const Shape& shape, std::int64_t count, double sigma,
                                               const NearSurfaceOptions& options = {}) {
  return sampled(shape, options, [&](auto& own) {
    return headrace::sample_near_surface(shape, count, sigma, own);
  });
};

inline constexpr auto signed_distance = [](const Shape& shape, const Array& points,
                                           DistanceOptions options = {}) {
  const Batch found = on_tested_backend(shape, [&](Backend backend) {
    options.backend = backend;
    const auto [sdf, gradient] = headrace::signed_distance(shape, points, options);
    Batch batch = batch_of(sdf);
    if (options.gradient) batch.set("sdf__", gradient);
    return batch;
  });
  return Distances{found.at("value"), options.gradient ? found.at("sdf__") : Array()};
};

inline constexpr auto closest_point = [](const Shape& shape, const Array& points) {
  return on_tested_backend(shape, [&](Backend backend) {
    const ClosestPoints hit = headrace::closest_point(shape, points, {.backend = backend});
    Batch batch = batch_of(hit.distance);
    batch.set("point", hit.point);
    batch.set("normal_", hit.normal);
    batch.set("part", hit.part);
    batch.set("face", hit.face);
    return batch;
  });
};
inline constexpr auto contains = [](const Shape& shape, const Array& points,
                                    const Batch& parameters = {}) -> Array {
  const auto call = [&](Backend backend) {
    return batch_of(headrace::contains(shape, points, parameters, backend));
  };
  return on_tested_backend(shape, call).at("value");
};

inline constexpr auto sdf_grid = [](const Shape& shape,
                                    const std::array<std::int64_t, 3>& resolution,
                                    GridOptions options = {}) -> Array {
  const auto call = [&](Backend backend) {
    options.backend = backend;
    return batch_of(headrace::sdf_grid(shape, resolution, options));
  };
  return on_tested_backend(shape, call).at("value");
};

}  // namespace headrace::test
