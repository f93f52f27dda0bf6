#include <algorithm>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "base/tall_factors.hpp"
#include "base/vector_ops.hpp"
#include "millpond/parts/diagnostics.hpp"
#include "millpond/parts/readout.hpp"

namespace millpond {
namespace {

/// The states less their means, without the columns that hold no measurement at all.
Matrix centred_states(ConstView states, bool unit_deviation) {
  require(states.rows > 1, "states must have at least two rows, got ", states.rows);
  require_finite("states", states, Gaps::allowed);
  Matrix centred = measured_columns(states);
  require(centred.cols() > 0, "states have no column of numbers");
  require_finite("states, less their empty columns,", centred);
  for (Index c = 0; const Moments& column : column_moments(centred)) {
    const double spread = unit_deviation && column.deviation() > 0 ? column.deviation() : 1;
    for (Index t = 0; t < states.rows; ++t)
      centred(t, c) = (centred(t, c) - column.mean()) / spread;
    ++c;
  }
  return centred;
}

Svd decompose(ConstView tall) {
  Matrix lower(tall.cols, tall.cols);
  fold_into_qr(lower, tall);
  return svd(lower);
}

/// The rows that have a full past of inputs.
ConstView usable_rows(ConstView states, std::span<const double> inputs, Index delays) {
  require_shape("inputs", as_column(inputs), states.rows, 1);
  require_finite("inputs", as_column(inputs));
  require(Moments(inputs).deviation() > 0, "inputs must not be constant");
  Range::count(1, states.rows / 2).check("delays", delays);
  return states.slice_rows(delays, states.rows - delays);
}

/// Row d is the polynomial of degree d, among those that are orthonormal on these very inputs.
Matrix orthonormal_polynomials(std::span<const double> inputs, Index degree) {
  const Moments moments(inputs);
  const double count = real(inputs.size());
  Matrix rows(degree + 1, std::ssize(inputs), 1.0);
  for (Index d = 1; d <= degree; ++d) {
    for (Index t = 0; t < rows.cols(); ++t)
      rows(d, t) = rows(d - 1, t) * (inputs[t] - moments.mean()) / moments.deviation();
    for (Index lower = 0; lower < d; ++lower)
      add_scaled(-dot(rows.row(lower), rows.row(d)) / count, rows.row(lower), rows.row(d));
    const double size = norm(rows.row(d)) / std::sqrt(count);
    scale(size > 1e-8 ? 1 / size : 0,
          rows.row(d));  // inputs with few levels have no higher degrees
  }
  return rows;
}

}  // namespace

double effective_rank(ConstView states) {
  const Vector values = decompose(centred_states(states, false)).values;
  const double total = Moments(values).mean() * real(values.size());
  double entropy = 0;
  for (const double value : values)
    entropy -= value > 0 ? value / total * std::log(value / total) : 0;
  return total > 0 ? std::exp(entropy) : 0;
}

Vector memory_capacity(ConstView states, std::span<const double> inputs, Index delays) {
  const Matrix features = centred_states(usable_rows(states, inputs, delays), true);
  Matrix targets(features.rows(), delays);
  for (Index t = 0; t < targets.rows(); ++t) {
    for (Index k = 0; k < delays; ++k) targets(t, k) = inputs[t + delays - 1 - k];
  }
  const Index split = targets.rows() * 7 / 10;
  const Index rest = targets.rows() - split;
  const Matrix predicted = fit_readout(features.slice_rows(0, split), targets.slice_rows(0, split))
                               .predict(features.slice_rows(split, rest));
  Vector capacities;
  for (Index k = 0; k < delays; ++k) {
    const double r =
        correlation(column_of(predicted, k), column_of(targets.slice_rows(split, rest), k));
    capacities.push_back(r > 0 ? r * r : 0);
  }
  return capacities;
}

Vector processing_capacity(ConstView states, std::span<const double> inputs, Index delays,
                           Index degree) {
  constexpr double most_targets = 1e6;
  Range::count(1, 20).check("degree", degree);
  const Matrix centred = centred_states(usable_rows(states, inputs, delays), true);
  double targets = 1;
  for (Index d = 1; d <= degree; ++d) targets *= real(delays + d) / real(d);
  require(targets <= most_targets, "degree ", degree, " over ", delays,
          " delays makes over a million targets");

  // An orthonormal basis of the states, as rows. What it holds of a target is that target's
  // capacity.
  const Svd parts = decompose(centred);
  const Index rank = std::ranges::count_if(
      parts.values, [&](double value) { return value > 1e-12 * parts.values[0]; });
  Matrix basis(rank, centred.rows());
  for (Index k = 0; k < rank; ++k) {
    dot_rows(centred, parts.left.row(k), basis.row(k));
    scale(1 / parts.values[k], basis.row(k));
  }
  // By chance a target gets about χ²(rank) / rows. This is six of its deviations above the mean.
  const double chance = (real(rank) + 6 * std::sqrt(2 * real(rank)) + 12) / real(centred.rows());

  const Matrix polynomials = orthonormal_polynomials(inputs, degree);
  Matrix by_first_delay(delays, degree);
  const std::function<void(const Vector&, Index, Index, std::span<double>)> extend =
      [&](const Vector& product, Index used, Index delay, std::span<double> totals) {
        Vector target(product.size());
        Vector projection(rank);
        for (Index d = 1; used + d <= degree; ++d) {
          checkpoint();
          std::ranges::transform(product, polynomials.row(d).subspan(delays - delay),
                                 target.begin(), std::multiplies());
          dot_rows(basis, target, projection);
          const double capacity = dot(projection, projection) / dot(target, target);
          if (capacity > chance) totals[used + d - 1] += capacity;
          for (Index later = delay + 1; later < delays && used + d < degree; ++later)
            extend(target, used + d, later, totals);
        }
      };
  parallel_for(delays, [&](Index delay) {
    extend(Vector(centred.rows(), 1.0), 0, delay, by_first_delay.row(delay));
  });
  Vector totals(degree);
  add_rows(by_first_delay, Vector(delays, 1.0), totals, totals);
  return totals;
}

}  // namespace millpond
