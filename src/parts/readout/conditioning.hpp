#pragma once

#include <span>

#include "base/linalg.hpp"
#include "base/vector_ops.hpp"
#include "millpond/base/random.hpp"

namespace millpond {

/// The smallest singular value of a matrix A whose columns have been divided by `scales`, given L
/// with AᵀA = L Lᵀ. Inverse iteration finds it within a small factor; NaN means singular.
inline double smallest_singular_value(ConstView lower, std::span<const double> scales) {
  Random random(0, Purpose::start_vector);
  Vector x(lower.rows);
  for (double& value : x) value = random.uniform(-1, 1);
  const auto rescale = [&](double factor) {
    for (size_t i = 0; i < x.size(); ++i) x[i] *= factor * scales[i];
  };
  for (int iteration = 0; iteration < 3; ++iteration) {
    rescale(1 / norm(x));
    solve_factored(lower, as_row(x));
    rescale(1);
  }
  return 1 / std::sqrt(norm(x));
}

}  // namespace millpond
