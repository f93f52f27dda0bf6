#pragma once

#include "base/kernels/batch.hpp"

// Vectors of floats, for the kernels whose data come in eights.

namespace millpond::kernels::MILLPOND_SET {

#ifdef __AVX2__
using FloatBatch = xsimd::batch<float, xsimd::avx2>;
#else
using FloatBatch = xsimd::batch<float>;
#endif
inline constexpr Size float_width = FloatBatch::size;
using Singles = float __attribute__((vector_size(4 * float_width)));

MILLPOND_INLINE Singles load(const float* from) {
  Singles values;
  __builtin_memcpy(&values, from, sizeof values);
  return values;
}
MILLPOND_INLINE void store(Singles values, float* to) {
  __builtin_memcpy(to, &values, sizeof values);
}
MILLPOND_INLINE Singles all_of(float value) { return value - Singles{}; }

MILLPOND_INLINE Singles times_plus(Singles a, Singles b, Singles c) {
#ifdef __AVX2__
  return _mm256_fmadd_ps(a, b, c);
#else
  return a * b + c;
#endif
}

MILLPOND_INLINE Singles root_of(Singles x) { return xsimd::sqrt(FloatBatch(x)).data; }
MILLPOND_INLINE Singles larger(Singles a, Singles b) { return a > b ? a : b; }

}  // namespace millpond::kernels::MILLPOND_SET
