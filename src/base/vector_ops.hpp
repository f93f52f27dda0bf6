#pragma once

#include <cmath>
#include <span>

#include "base/kernels/kernels.hpp"
#include "millpond/base/matrix.hpp"

// The dense kernels in terms of views. A result depends only on the rows that enter it, never on
// how the work is cut into calls.

namespace millpond {

/// out[i] = matrix.row(i) · x
inline void dot_rows(ConstView matrix, std::span<const double> x, std::span<double> out) {
  kernels::active().dot_rows(matrix.data, matrix.rows, matrix.cols, matrix.stride, x.data(),
                             out.data());
}

/// out = start + Σ factors[i] · matrix.row(i). `out` may be `start`.
inline void add_rows(ConstView matrix, std::span<const double> factors,
                     std::span<const double> start, std::span<double> out) {
  kernels::active().add_rows(matrix.data, matrix.rows, matrix.cols, matrix.stride, factors.data(),
                             start.data(), out.data());
}

/// y += factor · x
inline void add_scaled(double factor, std::span<const double> x, std::span<double> y) {
  add_rows(as_row(x), {&factor, 1}, y, y);
}

inline double dot(std::span<const double> x, std::span<const double> y) {
  double sum = 0;
  dot_rows(as_row(x), y, {&sum, 1});
  return sum;
}

inline double norm(std::span<const double> x) { return std::sqrt(dot(x, x)); }

inline void scale(double factor, std::span<double> x) {
  for (double& value : x) value *= factor;
}

/// Adds rowsᵀ · rows to the lower triangle of `gram`, on all threads. `gram` must come from
/// `empty_gram`; what lies above its diagonal is junk.
void add_to_gram(ConstView rows, View gram);

/// Zeros, with the padding that `add_to_gram` writes to. The sums are in the top left corner.
Matrix empty_gram(Index cols);

}  // namespace millpond
