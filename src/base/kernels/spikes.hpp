#pragma once

#include "base/kernels/batch.hpp"

// Kernels for binary threshold units. kernels.hpp has the contracts.

namespace millpond::kernels::MILLPOND_SET {

template <Size Vectors>
MILLPOND_INLINE void sum_some_columns(const double* matrix, Size stride, const std::int32_t* rows,
                                      Size added, Size count, double* out) {
  Batch sums[Vectors];
  unrolled<Vectors>([&](Size v) { sums[v] = 0.0; });
  for (Size i = 0; i < added; ++i) {
    unrolled<Vectors>([&](Size v) { sums[v] += load(matrix + rows[i] * stride + v * width); });
  }
  for (Size i = added; i < count; ++i) {
    unrolled<Vectors>([&](Size v) { sums[v] -= load(matrix + rows[i] * stride + v * width); });
  }
  unrolled<Vectors>([&](Size v) { store(sums[v], out + v * width); });
}

[[gnu::flatten]] inline void sum_listed_rows(const double* matrix, Size cols, Size stride,
                                             const std::int32_t* rows, Size added, Size count,
                                             double* out) {
  Size j = 0;
  for (; j + 8 * width <= cols; j += 8 * width)
    sum_some_columns<8>(matrix + j, stride, rows, added, count, out + j);
  for (; j + 2 * width <= cols; j += 2 * width)
    sum_some_columns<2>(matrix + j, stride, rows, added, count, out + j);
  if (j < cols) sum_some_columns<1>(matrix + j, stride, rows, added, count, out + j);
}

/// For each byte, the places of its set bits.
struct BitPlaces {
  constexpr BitPlaces() {
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) places[byte][counts[byte]++] = bit;
      }
    }
  }
  std::int32_t places[256][8] = {};
  std::uint8_t counts[256] = {};
};

/// One bit for each lane.
MILLPOND_INLINE unsigned lane_bits(Batch::batch_bool_type flags) {
#if defined(__AVX512F__)
  return flags.data;
#elif defined(__AVX__)
  return _mm256_movemask_pd(flags);
#else
  return static_cast<unsigned>(sum_of_lanes(choose(flags, Batch{1.0, 2.0}, 0.0)));
#endif
}

[[gnu::flatten]] inline Size fire(const Population& given) {
  static constexpr BitPlaces table;
  using Places = std::int32_t __attribute__((vector_size(32)));
  const Population units = given;  // a copy, which stores cannot alias
  Size count = 0;
  for (Size first = 0; first < units.size; first += slice_rows) {
    unsigned bits = 0;
    unrolled<slice_rows / width>([&](Size v) {
      const Size i = first + v * width;
      const Batch threshold = load(units.thresholds + i);
      const Batch margin =
          load(units.drive + i) / load(units.scales + i) - load(units.inhibition + i) - threshold;
      const auto fires = margin + load(units.input + i) >= Batch(0.0);
      const Batch spike = choose(fires, 1.0, 0.0);
      store(0.0, units.drive + i);
      store(margin, units.margins + i);
      store(spike, units.spikes + i);
      if (units.next_thresholds != nullptr) {
        store(threshold + units.rate * (spike - units.target), units.next_thresholds + i);
      }
      bits |= lane_bits(fires) << (v * width);
    });
    Places places;
    __builtin_memcpy(&places, table.places[bits], sizeof places);
    places += static_cast<std::int32_t>(first);
    __builtin_memcpy(units.active + count, &places, sizeof places);
    count += table.counts[bits];
  }
  return count;
}

}  // namespace millpond::kernels::MILLPOND_SET
