#pragma once

#include "base/kernels/curves.hpp"

// What a physical device does to a state.

namespace millpond::kernels::MILLPOND_SET {

/// By Box and Muller's method, in blocks whose size does not depend on the instruction set.
[[gnu::flatten]] inline void add_noise(std::uint64_t key, double deviation, Size count, double* y) {
  constexpr Size pairs = 16, lanes = 2 * width;
  using Floats = xsimd::batch<float>;
  using Words = std::uint32_t __attribute__((vector_size(4 * lanes)));
  using SignedWords = std::int32_t __attribute__((vector_size(4 * lanes)));
  using Numbers = float __attribute__((vector_size(4 * lanes)));
  Words first_places{};
  for (std::uint32_t lane = 0; lane < lanes; ++lane) first_places[lane] = lane;
  const auto uniform = [&](Size place) {
    const Words draws = hashed(key, first_places + static_cast<std::uint32_t>(place)) >> 1 | 1;
    return __builtin_bit_cast(
        Floats,
        __builtin_convertvector(__builtin_bit_cast(SignedWords, draws), Numbers) * 0x1p-31F);
  };
  for (Size first = 0; first < count; first += 2 * pairs) {
    float normals[2 * pairs];
    unrolled<pairs / lanes>([&](Size part) {
      const Size place = first + part * lanes;
      const Floats radius = sqrt(abs(2.0F * xsimd::log(uniform(place))));
      const auto [sine, cosine] = xsimd::sincos(6.2831853F * uniform(place + pairs));
      (radius * sine).store_unaligned(normals + part * lanes);
      (radius * cosine).store_unaligned(normals + part * lanes + pairs);
    });
    for (Size i = 0; i < 2 * pairs && first + i < count; i += width) {
      const Batch drawn = from_lanes([&](Size lane) { return double{normals[i + lane]}; });
      store(mul_add(drawn, deviation, load(y + first + i)), y + first + i);
    }
  }
}

inline void round_to_levels(double low, double high, double step, Size count, double* y) {
  for (Size i = 0; i < count; i += width) {
    const Batch level = mul_add(clamp(load(y + i), low, high) - low, 1 / step, rounder) - rounder;
    store(at_most(mul_add(level, step, low), high), y + i);
  }
}

}  // namespace millpond::kernels::MILLPOND_SET
