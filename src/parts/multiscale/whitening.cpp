#include "parts/multiscale/whitening.hpp"

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/tall_factors.hpp"
#include "base/vector_ops.hpp"

namespace millpond::multiscale {

Whitening::Whitening(ConstView states, double power) : centre(states.cols) {
  constexpr double least_variance = 1e-10;  // below it lies the rounding of float32
  add_rows(states, Vector(states.rows, 1 / real(states.rows)), centre, centre);
  Matrix centred(states);
  for (Index t = 0; t < states.rows; ++t) {
    for (Index c = 0; c < states.cols; ++c) centred(t, c) -= centre[c];
  }
  Gram gram(states.cols);
  gram.add(centred);
  Svd parts = svd(gram.symmetric());
  axes = std::move(parts.left);
  variances = std::move(parts.values);
  scale(1 / real(states.rows), variances);
  const double floor = 1e-3 * variances[0] + least_variance;
  double total = 0;
  for (const double variance : variances)
    total += (variance + least_variance) * std::pow(variance + floor, -2 * power);
  for (Index k = 0; k < axes.rows(); ++k) {
    const double factor = std::pow(variances[k] + floor, -power) / std::sqrt(total);
    scale(factor, axes.row(k));
    variances[k] *= factor * factor;
  }
}

}  // namespace millpond::multiscale
