#include "parts/readout/ridge_path.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/vector_ops.hpp"

namespace millpond {

RidgePath::RidgePath(QrFactor factor)
    : factor_(std::move(factor)), svd_(svd(system())), rank_(meaningful_rank()) {}

ConstView RidgePath::system() const {
  const Index features = factor_.centring().features;
  return factor_.lower().slice_rows(1, features).slice_cols(1, features);
}

/// Its part in the span of the features, then the rest.
std::span<const double> RidgePath::target(Index output) const {
  return factor_.lower().row(factor_.centring().unknowns() + output).subspan(1);
}

// Singular values near rounding level are of two kinds. Those of repeated features are noise, and
// fitting them gives huge weights. Those of smooth features on exact data still carry signal, and
// cutting them costs a long forecast its last digits. So they are kept only if no gap parts them
// from the rest, and they explain far more than chance would with weights of ordinary size.
Index RidgePath::meaningful_rank() const {
  const Centring& centring = factor_.centring();
  const Vector& values = svd_.values;
  const Index free_rows = factor_.rows() - (centring.intercept ? 1 : 0);
  const auto count_above = [&](double fraction) {
    return std::min(free_rows, std::ranges::count_if(values, [&](double value) {
                      return value > fraction * values[0];
                    }));
  };
  const Index certain = count_above(factor_.rank_tolerance());
  const Index possible = count_above(epsilon / 100);
  if (possible == certain || possible == free_rows) return certain;
  if (values[certain] < 1e-3 * values[certain - 1]) return certain;

  double certain_weights = 0;
  double doubtful_weights = 0;
  double gain = 0;
  double rest = 0;
  Vector projections(centring.features);
  for (Index o = 0; o < centring.outputs; ++o) {
    dot_rows(svd_.right, target(o), projections);
    rest += std::pow(norm(target(o).subspan(centring.features)), 2);
    for (Index i = 0; i < centring.features; ++i) {
      const double square = projections[i] * projections[i];
      if (i < possible)
        (i < certain ? certain_weights : doubtful_weights) += square / (values[i] * values[i]);
      if (i >= certain) (i < possible ? gain : rest) += square;
    }
  }
  const double chance = real(possible - certain) / real(free_rows - possible);
  const bool keep = gain > rest * (0.1 + 10 * chance) && doubtful_weights < 1e4 * certain_weights;
  return keep ? possible : certain;
}

Matrix RidgePath::solution(double ridge) const {
  const Centring& centring = factor_.centring();
  const ConstView directions = svd_.left.slice_rows(0, rank_);
  // The SVD's error is relative to the largest singular value, and R's only to each column. At a
  // tiny ridge, a second pass on the residual against R gains most of a digit.
  const int passes = rank_ > 0 && ridge < 1e-16 * std::pow(svd_.values[0], 2) ? 2 : 1;
  Matrix solution(centring.outputs, centring.unknowns());
  Vector residual(centring.features);
  Vector amounts(rank_);
  Vector so_far(rank_);
  for (Index o = 0; o < centring.outputs; ++o) {
    const auto weights = solution.row(o).subspan(1);
    std::ranges::fill(so_far, 0.0);
    for (int pass = 0; pass < passes; ++pass) {
      std::ranges::transform(target(o).first(centring.features), residual.begin(), std::negate());
      if (pass > 0) add_rows(system(), weights, residual, residual);
      dot_rows(svd_.right.slice_rows(0, rank_), residual, amounts);
      for (Index i = 0; i < rank_; ++i) {
        const double damping = ridge / svd_.values[i];
        so_far[i] += amounts[i] = -(amounts[i] + damping * so_far[i]) / (svd_.values[i] + damping);
      }
      add_rows(directions, amounts, weights, weights);
    }
  }
  fit_intercepts(column_of(factor_.lower(), 0), solution);
  return solution;
}

double RidgePath::least_useful_ridge() const {
  return rank_ == 0 ? 1 : std::clamp(0.01 * std::pow(svd_.values[rank_ - 1], 2), 1e-300, 1e300);
}

double RidgePath::degrees_of_freedom(double ridge) const {
  double sum = 0;
  for (const double value : std::span(svd_.values).first(rank_))
    sum += value / (value + ridge / value);
  return sum;
}

double RidgePath::negligible_ridge() const {
  return std::pow(10.0, std::max(std::floor(std::log10(least_useful_ridge())) - 14, -300.0));
}

double RidgePath::most_useful_ridge() const {
  return rank_ == 0 ? 1 : std::clamp(100 * std::pow(svd_.values[0], 2), 1e-300, 1e300);
}

double RidgePath::best_ridge(const std::function<double(double)>& loss) const {
  const auto exponent = [](double ridge) {
    return static_cast<int>(std::floor(std::log10(ridge)));
  };
  double best = most_useful_ridge();
  double best_loss = infinity;
  for (int e = exponent(most_useful_ridge()); e >= exponent(least_useful_ridge()); --e) {
    const double ridge = std::pow(10.0, e);
    if (const double now = loss(ridge); now < best_loss) {
      best = ridge;
      best_loss = now;
    }
  }
  return loss(negligible_ridge()) < 0.99 * best_loss ? negligible_ridge() : best;
}

}  // namespace millpond
