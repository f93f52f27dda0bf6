#include "tasks/forecasting/filter/learning.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "base/vector_ops.hpp"
#include "tasks/forecasting/filter/hindsight.hpp"
#include "tasks/forecasting/filter/weight_fit.hpp"

namespace millpond::forecasting {
namespace {

constexpr double least_noise = 1e-12, least_slack = 1e-15;

/// Of one column's differences of this order, as if they were all noise.
double variance_of_differences(std::span<const Matrix> series, Index column, Index order) {
  Vector squares;
  for (const Matrix& rows : series) {
    Vector values = column_of(rows, column);
    std::erase_if(values, [](double x) { return std::isnan(x); });
    for (Index k = 0; k < order && !values.empty(); ++k, values.pop_back()) {
      for (size_t t = 0; t + 1 < values.size(); ++t) values[t] -= values[t + 1];
    }
    for (const double value : values) squares.push_back(value * value);
  }
  if (squares.empty()) return 1;
  const double typical = order == 1 ? Moments(squares).mean() : rough_median(squares) / 0.455;
  return typical * std::pow(std::tgamma(order + 1), 2) / std::tgamma(2 * order + 1);
}

/// A random walk, under as much noise as a smooth curve would leave.
Dynamics first_guess(NetworkPtr network, Index columns, std::span<const Matrix> series) {
  const Network::Sizes sizes = network->sizes();
  Matrix weights(columns, sizes.features);
  // A map that jumps about looks like noise, and only a model that bends can tell.
  const bool is_linear = sizes.features <= sizes.state + 2 * sizes.inputs;
  Vector noise, slack;
  for (Index c = 0; c < columns; ++c) {
    weights(c, sizes.features - sizes.inputs + c) = 1;
    noise.push_back(std::clamp(variance_of_differences(series, c, 6), 1e-8, is_linear ? 1 : 0.1));
    slack.push_back(
        std::clamp(2 * variance_of_differences(series, c, 1) - 2 * noise[c], noise[c] / 10, 2.0));
  }
  return {std::move(network), Readout(std::move(weights), Vector(columns), 0), noise, slack};
}

struct Attempt {
  Attempt(Dynamics tried, std::span<const Matrix> series) : dynamics(std::move(tried)) {
    for (const Matrix& rows : series)
      log_likelihood += smoothed.emplace_back(dynamics, rows).log_likelihood;
  }

  /// The ratio of what was found to what was expected, over all the series.
  double imbalance(Hindsight::Balance Hindsight::* which, Index column) const {
    double found = 1e-300, expected = 1e-300;
    for (const Hindsight& one : smoothed) {
      found += (one.*which).found[column];
      expected += (one.*which).expected[column];
    }
    return found / expected;
  }

  Dynamics dynamics;
  std::vector<Hindsight> smoothed;
  double log_likelihood = 0;
};

/// A Gauss-Newton step is of a linear model, and may overshoot.
void move_readout(Attempt& now, WeightFit& fit, std::span<const Matrix> series) {
  const Readout proposed = fit.refit(now.dynamics, now.smoothed);
  const auto merit = [&](const Attempt& attempt) {
    return attempt.log_likelihood - fit.penalty(attempt.dynamics.readout);
  };
  for (const double share : {1.0, 0.4, 0.1}) {
    Dynamics moved = now.dynamics;
    moved.readout = between(now.dynamics.readout, proposed, share);
    Attempt tried(std::move(moved), series);
    if (!(merit(tried) > merit(now) - 1)) continue;
    now = std::move(tried);
    return;
  }
}

/// Toward their balance. The slack stays above a small share of the doubt about the weights, or the
/// filter would trust the model more than new rows deserve.
void move_variances(Attempt& now, const WeightFit& fit, std::span<const Matrix> series,
                    bool moves_noise) {
  double boldness = 2;
  for (int again = 0; again < 3; ++again) {
    Dynamics moved = now.dynamics;
    for (Index c = 0; c < moved.columns(); ++c) {
      const auto factor = [&](Hindsight::Balance Hindsight::* which) {
        const double ratio = now.imbalance(which, c);
        return std::clamp(std::pow(ratio, ratio < 1 ? boldness : boldness / 3), 0.2, 3.0);
      };
      double &noise = moved.noise[c], &slack = moved.slack[c];
      if (moves_noise)
        noise = std::clamp(noise * std::sqrt(factor(&Hindsight::noise)), least_noise, 4.0);
      slack = std::clamp(slack * factor(&Hindsight::slack),
                         std::min(0.003 * fit.doubt(c) + least_slack, slack), 4.0);
    }
    Attempt tried(std::move(moved), series);
    const bool is_better = tried.log_likelihood > now.log_likelihood;
    boldness *= is_better ? 1.5 : 0.25;
    if (is_better) now = std::move(tried);
  }
}

}  // namespace

Learned learn_dynamics(NetworkPtr network, Index columns, std::span<const Matrix> series) {
  constexpr Index fewest_rounds = 6, most_rounds = 16;
  constexpr double least_gain = 2;
  Dynamics first = first_guess(std::move(network), columns, series);
  first.check();
  WeightFit fit(first.readout);
  Attempt now(std::move(first), series);
  Learned best{now.dynamics, -infinity};
  for (Index round = 1;; ++round) {
    try {
      move_readout(now, fit, series);
    } catch (const NumericalFailure&) {  // over a gap, a poor model's sensitivities can overflow
      if (round == 1) throw;
      return best;
    }
    const double evidence =
        now.log_likelihood - fit.penalty(now.dynamics.readout) - fit.complexity();
    const bool has_stalled = round >= fewest_rounds && !(evidence >= best.evidence + least_gain);
    if (evidence > best.evidence) best = {now.dynamics, evidence};
    if (has_stalled || round == most_rounds) return best;
    // At first, what the model cannot yet explain would pass for an absence of noise.
    move_variances(now, fit, series, round > 2);
  }
}

}  // namespace millpond::forecasting
