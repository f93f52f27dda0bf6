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

/// out.row(t) = start + Σ factors(t, i) · matrix.row(i), where `matrix` has whole slices of
/// columns.
inline void multiply(ConstView factors, ConstView matrix, std::span<const double> start, View out) {
  kernels::active().multiply({factors.data, factors.rows, factors.cols, factors.stride, matrix.data,
                              matrix.cols, start.data(), out.data, out.stride});
}

}  // namespace millpond
