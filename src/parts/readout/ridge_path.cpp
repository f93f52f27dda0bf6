#include "parts/readout/ridge_path.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/vector_ops.hpp"

namespace millpond {

RidgePath::RidgePath(const QrFactor& factor)
    : centring_(factor.centring()),
      first_row_(column_of(factor.lower(), 0)),
      projections_(centring_.outputs, centring_.features) {
  const Index features = centring_.features;
  Svd parts = svd(factor.lower().slice_rows(1, features).slice_cols(1, features));
  for (Index o = 0; o < centring_.outputs; ++o) {
    const auto target = factor.lower().row(1 + features + o);
    dot_rows(parts.right, target.subspan(1, features), projections_.row(o));
    unexplained_ += std::pow(norm(target.subspan(1 + features)), 2);
  }
  values_ = std::move(parts.values);
  directions_ = std::move(parts.left);
  rank_ = meaningful_rank(factor);
}

// Singular values near rounding level are of two kinds. Those of repeated features are noise, and
// fitting them gives huge weights. Those of smooth features on exact data still carry signal, and
// cutting them costs a long forecast its last digits. So they are kept only if no gap parts them
// from the rest, and they explain far more than chance would with weights of ordinary size.
Index RidgePath::meaningful_rank(const QrFactor& factor) const {
  const Index free_rows = factor.rows() - (centring_.intercept ? 1 : 0);
  const auto count_above = [&](double fraction) {
    return std::min(free_rows, std::ranges::count_if(values_, [&](double value) {
                      return value > fraction * values_[0];
                    }));
  };
  const Index certain = count_above(factor.rank_tolerance());
  const Index possible = count_above(epsilon / 100);
  if (possible == certain || possible == free_rows) return certain;
  if (values_[certain] < 1e-3 * values_[certain - 1]) return certain;

  double certain_weights = 0;
  double doubtful_weights = 0;
  double gain = 0;
  double rest = unexplained_;
  for (Index o = 0; o < centring_.outputs; ++o) {
    for (Index i = 0; i < centring_.features; ++i) {
      const double square = projections_(o, i) * projections_(o, i);
      if (i < possible)
        (i < certain ? certain_weights : doubtful_weights) += square / (values_[i] * values_[i]);
      if (i >= certain) (i < possible ? gain : rest) += square;
    }
  }
  const double chance = real(possible - certain) / real(free_rows - possible);
  const bool keep = gain > rest * (0.1 + 10 * chance) && doubtful_weights < 1e4 * certain_weights;
  return keep ? possible : certain;
}

Matrix RidgePath::solution(double ridge) const {
  Matrix solution(centring_.outputs, centring_.unknowns());
  Vector amounts(rank_);
  for (Index o = 0; o < centring_.outputs; ++o) {
    for (Index i = 0; i < rank_; ++i)
      amounts[i] = projections_(o, i) / (values_[i] + ridge / values_[i]);
    const auto weights = solution.row(o).subspan(1);
    add_rows(directions_.slice_rows(0, rank_), amounts, weights, weights);
  }
  fit_intercepts(first_row_, solution);
  return solution;
}

double RidgePath::least_useful_ridge() const {
  return rank_ == 0 ? 1 : std::clamp(0.01 * std::pow(values_[rank_ - 1], 2), 1e-300, 1e300);
}

double RidgePath::most_useful_ridge() const {
  return rank_ == 0 ? 1 : std::clamp(100 * std::pow(values_[0], 2), 1e-300, 1e300);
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
  return best;
}

}  // namespace millpond
