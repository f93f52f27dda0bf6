#pragma once

#include <utility>
#include <xsimd/xsimd.hpp>

#include "base/kernels/kernels.hpp"

// Vectors of doubles in the instruction set that this file is being compiled for. Only what xsimd
// 8 and later versions have in common is used.

#define MILLPOND_INLINE [[gnu::always_inline]] inline

namespace millpond::kernels::MILLPOND_SET {

using Batch = xsimd::batch<double>;
using Bits = xsimd::batch<std::uint64_t>;
inline constexpr Size width = Batch::size;

MILLPOND_INLINE Batch load(const double* from) { return Batch::load_unaligned(from); }
MILLPOND_INLINE void store(Batch values, double* to) { values.store_unaligned(to); }

/// a b + c, fused where the instruction set can.
MILLPOND_INLINE Batch mul_add(Batch a, Batch b, Batch c) {
#ifdef __AVX512F__
  return _mm512_fmadd_pd(a, b, c);  // xsimd 8 does not fuse these
#else
  return xsimd::fma(a, b, c);
#endif
}

/// Calls `body(0)` to `body(Count - 1)` with no loop, so that arrays it indexes stay in registers.
template <Size Count, class Body>
MILLPOND_INLINE void unrolled(Body body) {
#pragma GCC unroll 32
  for (Size i = 0; i < Count; ++i) body(i);
}

/// A vector of `lane(0)`, `lane(1)` and so on. Scalar loads beat the gather instructions.
template <class Lane>
MILLPOND_INLINE Batch from_lanes(Lane lane) {
  return [&]<size_t... Lanes>(std::index_sequence<Lanes...>) {
    return Batch{lane(Size{Lanes})...};
  }(std::make_index_sequence<width>());
}

/// Two vectors, whose lanes hold `place(lane)[0]` and `place(lane)[1]`. It takes half the loads of
/// `from_lanes`.
template <class Place>
MILLPOND_INLINE void from_pairs(Place place, Batch& firsts, Batch& seconds) {
  using Pair = double __attribute__((vector_size(16)));
  const auto every_other = [&](Size lane) {
    const auto pair = [&](Size i) {
      Pair both;
      __builtin_memcpy(&both, place(lane + 2 * i), sizeof both);
      return both;
    };
#if defined(__AVX512F__)
    const __m512d half = _mm512_castpd256_pd512(_mm256_set_m128d(pair(1), pair(0)));
    return _mm512_insertf64x4(half, _mm256_set_m128d(pair(3), pair(2)), 1);
#elif defined(__AVX2__)
    return _mm256_set_m128d(pair(1), pair(0));
#else
    return pair(0);
#endif
  };
  const auto even = every_other(0), odd = every_other(1);
  [&]<size_t... Lanes>(std::index_sequence<Lanes...>) {
    firsts = __builtin_shufflevector(even, odd, (Lanes % 2 * (width - 1) + Lanes)...);
    seconds = __builtin_shufflevector(even, odd, (Lanes % 2 * (width - 1) + Lanes + 1)...);
  }(std::make_index_sequence<width>());
}

/// The first `count` numbers, then zeros.
MILLPOND_INLINE Batch load_some(const double* from, Size count) {
  if (count >= width) return load(from);
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_pd((1U << count) - 1, from);
#elif defined(__AVX2__)
  return _mm256_maskload_pd(
      from, _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3)));
#else
  return from_lanes([&](Size lane) { return lane < count ? from[lane] : 0.0; });
#endif
}

MILLPOND_INLINE void store_some(Batch values, double* to, Size count) {
  if (count >= width) return store(values, to);
#ifdef __AVX512F__
  _mm512_mask_storeu_pd(to, (1U << count) - 1, values);
#else
  double lanes[width];
  store(values, lanes);
  unrolled<width>([&](Size lane) {
    if (lane < count) to[lane] = lanes[lane];
  });
#endif
}

/// In an order that does not depend on the version of xsimd.
MILLPOND_INLINE double sum_of_lanes(Batch values) {
  const auto fold = [](auto whole) {
    if constexpr (sizeof whole == 8 * sizeof(double)) {
      return __builtin_shufflevector(whole, whole, 0, 1, 2, 3) +
             __builtin_shufflevector(whole, whole, 4, 5, 6, 7);
    } else if constexpr (sizeof whole == 4 * sizeof(double)) {
      return __builtin_shufflevector(whole, whole, 0, 1) +
             __builtin_shufflevector(whole, whole, 2, 3);
    } else {
      return whole;
    }
  };
  const auto pair = fold(fold(values.data));
  return pair[0] + pair[1];
}

// From here on is all that elementary.hpp and curves.hpp use, besides `mul_add` and `unrolled`.

using xsimd::abs, xsimd::any, xsimd::isnan, xsimd::sqrt;

MILLPOND_INLINE Bits bits_of(Batch values) { return __builtin_bit_cast(Bits, values); }
MILLPOND_INLINE Batch from_bits(Bits bits) { return __builtin_bit_cast(Batch, bits); }

template <class Function>
MILLPOND_INLINE Batch by_lane(Batch x, Function f) {
  double lanes[width];
  store(x, lanes);
  for (double& lane : lanes) lane = f(lane);
  return load(lanes);
}

/// Each lane takes the row of `table` that the low 32 bits of its index name.
template <Size Count>
MILLPOND_INLINE void look_up(const double* table, Bits indices, Batch (&row)[Count]) {
  std::uint64_t lanes[width];
  indices.store_unaligned(lanes);
  const auto row_of = [&](Size lane) {
    return table + static_cast<std::uint32_t>(lanes[lane]) * Count;
  };
  unrolled<Count / 2>([&](Size i) {
    from_pairs([&](Size lane) { return row_of(lane) + 2 * i; }, row[2 * i], row[2 * i + 1]);
  });
}

MILLPOND_INLINE Batch choose(Batch::batch_bool_type condition, Batch yes, Batch no) {
  return xsimd::select(condition, yes, no);
}

// These keep a NaN in x. xsimd's min and max do so or not, by version and instruction set.
MILLPOND_INLINE Batch at_least(Batch x, Batch low) { return x.data < low.data ? low.data : x.data; }
MILLPOND_INLINE Batch at_most(Batch x, Batch high) {
  return x.data > high.data ? high.data : x.data;
}
/// NaN becomes 0.
MILLPOND_INLINE Batch positive_part(Batch x) {
  const Batch zero = 0.0;
  return x.data > zero.data ? x.data : zero.data;
}

/// y[i] = f(x[i]). One evaluation is a long chain of dependent steps, so `Group` are interleaved.
template <Size Group, class Function>
MILLPOND_INLINE void transform(const double* x, Size count, double* y, Function f) {
  Size i = 0;
  for (; Group > 1 && i + Group * width <= count; i += Group * width) {
    Batch values[Group];
    unrolled<Group>([&](Size g) { values[g] = f(load(x + i + g * width)); });
    unrolled<Group>([&](Size g) { store(values[g], y + i + g * width); });
  }
  for (; i < count; i += width) store_some(f(load_some(x + i, count - i)), y + i, count - i);
}

}  // namespace millpond::kernels::MILLPOND_SET
