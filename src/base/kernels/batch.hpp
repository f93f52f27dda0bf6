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

/// The first `count` numbers, then zeros.
MILLPOND_INLINE Batch load_some(const double* from, Size count) {
  if (count >= width) return load(from);
  return from_lanes([&](Size lane) { return lane < count ? from[lane] : 0.0; });
}

MILLPOND_INLINE void store_some(Batch values, double* to, Size count) {
  if (count >= width) return store(values, to);
  double lanes[width];
  store(values, lanes);
  unrolled<width>([&](Size lane) {
    if (lane < count) to[lane] = lanes[lane];
  });
}

/// In an order that does not depend on the version of xsimd.
MILLPOND_INLINE double sum_of_lanes(Batch values) {
  double lanes[width];
  store(values, lanes);
  if constexpr (width >= 8) unrolled<4>([&](Size i) { lanes[i] += lanes[i + 4]; });
  if constexpr (width >= 4) unrolled<2>([&](Size i) { lanes[i] += lanes[i + 2]; });
  return lanes[0] + lanes[1];
}

MILLPOND_INLINE Bits bits_of(Batch values) { return __builtin_bit_cast(Bits, values); }
MILLPOND_INLINE Batch from_bits(Bits bits) { return __builtin_bit_cast(Batch, bits); }

MILLPOND_INLINE Batch choose(Batch::batch_bool_type condition, Batch yes, Batch no) {
  return xsimd::select(condition, yes, no);
}

// These keep a NaN in x. xsimd's min and max do so or not, by version and instruction set.
MILLPOND_INLINE Batch at_least(Batch x, Batch low) { return x.data < low.data ? low.data : x.data; }
MILLPOND_INLINE Batch at_most(Batch x, Batch high) {
  return x.data > high.data ? high.data : x.data;
}
MILLPOND_INLINE Batch clamp(Batch x, Batch low, Batch high) {
  return at_most(at_least(x, low), high);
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
