#include "tasks/sequences/odds.hpp"

#include <algorithm>
#include <numeric>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/tall_factors.hpp"
#include "base/vector_ops.hpp"

namespace millpond::sequences {
namespace {

/// Of the offsets, beforehand. A few sequences then move them little.
constexpr double prior_variance = 4;

/// As in Platt's method, the labels are softened by one part in the number of rows, so that scores
/// which are never wrong do not give certainty.
double doubt_of(std::span<const double> weights) {
  return 1 / (std::reduce(weights.begin(), weights.end()) + 2);
}

/// The penalised loss, and its derivatives in the offsets and then the sharpness.
struct Loss {
  Loss(const Odds& odds, ConstView scores, ConstView truth, std::span<const double> weights)
      : slope(scores.cols + 1), bend(scores.cols + 1, scores.cols + 1) {
    const Index classes = scores.cols;
    const double doubt = doubt_of(weights);
    Matrix means(scores.rows, classes + 1);
    for (Index i = 0; i < scores.rows; ++i) {
      const auto chances = means.row(i).first(classes);
      std::ranges::copy(scores.row(i), chances.begin());
      odds.apply(chances);
      means(i, classes) = dot(chances, scores.row(i));
      for (Index k = 0; k < classes; ++k) {
        const double wanted = weights[i] * ((1 - doubt) * truth(i, k) + doubt / real(classes));
        const double had = weights[i] * chances[k], score = scores(i, k);
        value -= wanted * std::log(chances[k] + 1e-300);
        slope[k] += had - wanted;
        slope[classes] += (had - wanted) * score;
        bend(k, k) += had;
        bend(classes, k) += had * score;
        bend(classes, classes) += had * score * score;
      }
      scale(std::sqrt(weights[i]), means.row(i));
    }
    Gram products(classes + 1);
    products.add(means);
    for (Index k = 0; k <= classes; ++k)
      add_scaled(-1, products.lower().row(k).first(k + 1), bend.row(k).first(k + 1));
    for (Index k = 0; k < classes; ++k) {
      value += odds.offsets[k] * odds.offsets[k] / (2 * prior_variance);
      slope[k] += odds.offsets[k] / prior_variance;
      bend(k, k) += 1 / prior_variance;
    }
    bend(classes, classes) += 1e-6;
  }

  double value = 0;
  Vector slope;
  Matrix bend;  // its lower triangle
};

}  // namespace

// Newton's method, with each step halved until it helps. Scores that are worse than chance have
// only been made so by leaving rows out, so the sharpness stays above a floor.
Odds Odds::fit(ConstView scores, ConstView truth, std::span<const double> weights) {
  constexpr double least_sharpness = 0.5;
  Odds odds{4, Vector(scores.cols)};
  Loss loss(odds, scores, truth, weights);
  for (int iteration = 0; iteration < 30; ++iteration) {
    checkpoint();
    if (odds.sharpness <= least_sharpness && loss.slope.back() > 0) {
      loss.slope.back() = 0;
      std::ranges::fill(loss.bend.row(scores.cols).first(scores.cols), 0.0);
    }
    if (!cholesky(loss.bend)) break;
    Vector step = loss.slope;
    solve_factored(loss.bend, as_row(step));
    if (dot(step, loss.slope) < 1e-6) break;
    for (int halvings = 0;; ++halvings, scale(0.5, step)) {
      Odds moved{std::max(odds.sharpness - step.back(), least_sharpness), odds.offsets};
      add_scaled(-1, std::span(step).first(scores.cols), moved.offsets);
      Loss there(moved, scores, truth, weights);
      if (there.value < loss.value) {
        odds = std::move(moved);
        loss = std::move(there);
        break;
      }
      if (halvings == 10) return odds;
    }
  }
  return odds;
}

void Odds::apply(std::span<double> scores) const {
  for (size_t k = 0; k < scores.size(); ++k) scores[k] = sharpness * scores[k] + offsets[k];
  const double top = std::ranges::max(scores);
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - top);
  for (double& score : scores) score /= total;
}

double Odds::log_loss(ConstView scores, ConstView truth, std::span<const double> weights) const {
  const double doubt = doubt_of(weights), total = std::reduce(weights.begin(), weights.end());
  Matrix chances(scores);
  double loss = doubt;
  for (Index i = 0; i < scores.rows; ++i) {
    apply(chances.row(i));
    const double right = dot(chances.row(i), truth.row(i));
    loss -= weights[i] / total * std::log(right + doubt / real(scores.cols));
  }
  return loss;
}

}  // namespace millpond::sequences
