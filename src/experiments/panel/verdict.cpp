#include "experiments/panel/verdict.hpp"

#include <map>

#include "experiments/backtest/errors.hpp"
#include "experiments/panel/candidates.hpp"

namespace millpond {
namespace panel {
namespace {

/// Its `by_row` has the error of each case.
MethodErrors errors_of(std::string name, std::span<const Case> cases,
                       std::span<const Vector> forecasts, Index horizon) {
  MethodErrors errors;
  std::vector<Moments> by_step(horizon);
  for (size_t i = 0; i < cases.size(); ++i) {
    const Vector forecast =
        forecasts[i].empty() ? Vector(horizon, cases[i].before.last) : forecasts[i];
    errors.by_row.push_back(cases[i].error_of(forecast));
    for (Index t = 0; t < horizon; ++t)
      by_step[t].add(std::abs(forecast[t] - cases[i].truth[t]) / cases[i].before.change);
  }
  const double mean = Moments(errors.by_row).mean();
  errors.summary = {std::move(name), {mean}, mean, {}};
  for (const Moments& step : by_step) errors.summary.by_step.push_back(step.mean());
  return errors;
}

Matrix levels_needed(std::span<const Case> cases, ConstView ratios) {
  Matrix levels(ratios.rows, ratios.cols, not_a_number);
  for (const bool half : {false, true}) {
    Vector others;
    for (Index i = 0; i < ratios.rows; ++i) {
      if (cases[i].is_in_second_half != half) others.append_range(ratios.row(i));
    }
    const Widths widths =
        Widths::of({others.data(), std::ssize(others) / ratios.cols, ratios.cols});
    for (Index i = 0; i < ratios.rows && !widths.multiples.empty(); ++i) {
      for (Index t = 0; t < ratios.cols && cases[i].is_in_second_half == half; ++t) {
        const double size = std::abs(ratios(i, t)) / std::pow(t + 1, widths.growth);
        if (!std::isnan(size))
          levels(i, t) =
              real(std::ranges::lower_bound(widths.multiples, size) - widths.multiples.begin()) /
              Widths::levels;
      }
    }
  }
  return levels;
}

}  // namespace

Verdict judge(std::span<const Case> cases, std::span<const Method> methods,
              const std::array<Vector, 2>& weights, Index horizon) {
  std::vector<Vector> blended;
  Matrix ratios(std::ssize(cases), horizon);
  for (Index i = 0; const Case& one : cases) {
    Blend mean = blend(one.forecasts,
                       weights_for(one.before, methods, weights[one.is_in_second_half ? 1 : 0]),
                       one.before, horizon);
    for (Index t = 0; t < horizon; ++t)
      ratios(i, t) = (one.truth[t] - mean.values[t]) / mean.scales[t] /
                     one.before.swell(mean.values[t], one.effects[t]);
    blended.push_back(std::move(mean.values));
    ++i;
  }
  const MethodErrors of_model = errors_of("model", cases, blended, horizon);
  PanelBacktest backtest{{of_model.summary}, {}, levels_needed(cases, ratios)};
  for (Index b = 0; b < baseline_count; ++b) {
    std::vector<Vector> forecasts;
    for (const Case& one : cases) forecasts.push_back(one.forecasts[b]);
    const MethodErrors errors = errors_of(methods[b].name, cases, forecasts, horizon);
    backtest.methods.emplace_back(errors.summary).standing = standing(errors, of_model);
  }
  std::map<Index, Moments> by_series;
  for (size_t i = 0; i < cases.size(); ++i) by_series[cases[i].series].add(of_model.by_row[i]);
  for (const auto& [series, errors] : by_series)
    backtest.by_series.emplace_back(series, errors.mean());
  std::ranges::stable_sort(backtest.by_series, std::greater(), &std::pair<Index, double>::second);
  return {std::move(backtest), Widths::of(ratios)};
}

}  // namespace panel

Vector PanelBacktest::coverage(double level) const {
  Range::above(0, 0.995).check("level", level);
  Vector shares;
  for (Index t = 0; t < levels_needed.cols(); ++t) {
    Moments inside;
    for (const double needed : column_of(levels_needed, t))
      inside.add(std::isnan(needed) ? needed : needed <= level ? 1 : 0);
    shares.push_back(rounded(inside.mean(), 6));
  }
  return shares;
}

}  // namespace millpond
