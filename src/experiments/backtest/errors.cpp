#include "experiments/backtest/errors.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"

namespace millpond {
namespace {

/// Unlike Moments, it carries an infinity through.
struct Mean {
  double sum = 0;
  double count = 0;
  void add(double value) {
    sum += value;
    ++count;
  }
  double value() const { return sum / count; }
};

Vector values_of(const std::vector<Mean>& means) {
  Vector values;
  for (const Mean& mean : means) values.push_back(mean.value());
  return values;
}

/// How many independent values these are worth, if each leans on the one before. A short sample
/// understates that, as Kendall showed, and noise hides it at the first lag.
double count_independent(std::span<const double> values) {
  const auto count = real(values.size());
  double leaning = 0;
  for (size_t lag = 1; lag <= std::min<size_t>(3, values.size() / 3); ++lag) {
    const double alike = correlation(values.subspan(lag), values.first(values.size() - lag));
    if (alike > (lag == 1 ? 0 : 2 / std::sqrt(count)))
      leaning = std::max(leaning, std::pow(alike, 1 / real(lag)));
  }
  leaning = std::min(leaning + (1 + 3 * leaning) / count, 1.0);
  return std::max(count * (1 - leaning) / (1 + leaning), 1.0);
}

}  // namespace

MethodErrors::MethodErrors(std::string_view name, std::span<const Matrix> forecasts,
                           const Backtest& backtest) {
  const Index first_row = backtest.origins.front();
  std::vector<Mean> by_column(backtest.deviations.size());
  std::vector<Mean> by_step(backtest.truths.front().rows());
  std::vector<Mean> rows(backtest.origins.back() - first_row + by_step.size());
  for (size_t i = 0; i < forecasts.size(); ++i) {
    const Matrix& truth = backtest.truths[i];
    for (Index t = 0; t < truth.rows(); ++t) {
      for (Index c = 0; c < truth.cols(); ++c) {
        if (std::isnan(truth(t, c))) continue;
        const double error = std::abs(forecasts[i](t, c) - truth(t, c));
        by_column[c].add(error);
        by_step[t].add(error / backtest.deviations[c]);
        rows[backtest.origins[i] - first_row + t].add(error / backtest.deviations[c]);
      }
    }
  }
  Mean scaled;
  for (size_t c = 0; c < by_column.size(); ++c) {
    if (by_column[c].count > 0) scaled.add(by_column[c].value() / backtest.deviations[c]);
  }
  summary = {std::string(name), values_of(by_column), scaled.value(), values_of(by_step)};
  by_row = values_of(rows);
}

Backtest::Method::Standing standing(const MethodErrors& baseline, const MethodErrors& model) {
  using enum Backtest::Method::Standing;
  constexpr double rounding = 1e-9;
  constexpr size_t fewest_rows = 4;
  const double lead = baseline.summary.scaled_error - model.summary.scaled_error;
  if (std::isinf(lead)) return lead > 0 ? behind : ahead;

  // Logarithms keep one huge error from passing for noise in all the rest.
  const double slight =
      std::min(baseline.summary.scaled_error, model.summary.scaled_error) / 2 + rounding;
  Vector differences;
  for (size_t t = 0; t < model.by_row.size(); ++t) {
    const double difference = std::log((baseline.by_row[t] + slight) / (model.by_row[t] + slight));
    if (!std::isnan(difference)) differences.push_back(difference);
  }
  if (differences.size() < fewest_rows || !(std::abs(lead) > rounding)) return even;
  // However alike the rows, chance seldom gives so large a factor.
  const auto [less, more] = std::minmax(baseline.summary.scaled_error, model.summary.scaled_error);
  if (more > 3 * less) return lead > 0 ? behind : ahead;
  const Moments moments(differences);
  const double count = count_independent(differences);
  const double critical = 1.645 + 2 / count;  // Student's, one-sided at 5%, nearly
  const bool is_clear = moments.mean() * lead > 0 && std::abs(moments.mean()) * std::sqrt(count) >
                                                         critical * moments.deviation();
  return !is_clear ? even : lead > 0 ? behind : ahead;
}

}  // namespace millpond
