#pragma once

#include "base/kernels/elementary.hpp"

namespace millpond::kernels::MILLPOND_SET {

/// Steps through the harmonics by Chebyshev's recurrence, on several vectors at once to hide its
/// latency. Lanes past the end start at zero amplitude, and so add nothing.
[[gnu::flatten]] inline void harmonic_powers(const double* angles, Size count, Size harmonics,
                                             double* scratch, double* powers) {
  constexpr Size group = width == 8 ? 4 : 3;  // as many as the registers hold
  for (Size k = 0; k < 2 * harmonics; ++k) store(0.0, scratch + k * width);
  for (Size first = 0; first < count; first += group * width) {
    Batch factor[group], before[group][2], now[group][2];
    unrolled<group>([&](Size g) {
      const Size at = first + g * width;
      const Batch live = from_lanes([&](Size lane) { return at + lane < count ? 1.0 : 0.0; });
      const Angle angle(at < count ? load_some(angles + at, count - at) : 0.0);
      now[g][0] = live * angle.cosine();
      now[g][1] = angle.sine();
      before[g][0] = live;
      before[g][1] = 0.0;
      factor[g] = 2.0 * now[g][0];
    });
#pragma GCC unroll 2
    for (Size k = 0; k < harmonics; ++k) {
      unrolled<2>([&](Size part) {
        double* sums = scratch + (2 * k + part) * width;
        Batch total = load(sums);
        unrolled<group>([&](Size g) { total += now[g][part]; });
        store(total, sums);
        unrolled<group>([&](Size g) {
          const Batch next = mul_add(factor[g], now[g][part], -before[g][part]);
          before[g][part] = now[g][part];
          now[g][part] = next;
        });
      });
    }
  }
  for (Size k = 0; k < harmonics; ++k) {
    const double cosines = sum_of_lanes(load(scratch + 2 * k * width));
    const double sines = sum_of_lanes(load(scratch + (2 * k + 1) * width));
    powers[k] = cosines * cosines + sines * sines;
  }
}

}  // namespace millpond::kernels::MILLPOND_SET
