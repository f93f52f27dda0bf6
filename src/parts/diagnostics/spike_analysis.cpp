#include "millpond/parts/spike_analysis.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "base/vector_ops.hpp"

namespace millpond {

SpikeStatistics spike_statistics(ConstView spikes) {
  require(spikes.rows > 0 && spikes.cols > 1, "spikes must have steps and at least two units");
  Vector rates(spikes.cols);
  for (Index t = 0; t < spikes.rows; ++t) {
    require(std::ranges::all_of(spikes.row(t), [](double x) { return x == 0 || x == 1; }),
            "spikes must be 0 or 1, but row ", t, " is not");
    add_scaled(1, spikes.row(t), rates);
  }
  for (double& rate : rates) rate /= real(spikes.rows);
  const double mean_rate = Moments(rates).mean();
  const double units = real(spikes.cols);

  double entropy = mean_rate > 0 ? 0 : not_a_number;
  double varying = 0;
  Vector inverse_deviations(spikes.cols);
  for (Index i = 0; i < spikes.cols; ++i) {
    if (rates[i] == 0) continue;
    const double share = rates[i] / (mean_rate * units);
    entropy -= share * std::log(share);
    if (rates[i] == 1) continue;
    inverse_deviations[i] = 1 / std::sqrt(rates[i] * (1 - rates[i]));
    ++varying;
  }
  // The variance of the sum of standardised units is the sum of all their correlations.
  Vector sums(spikes.rows);
  dot_rows(spikes, inverse_deviations, sums);
  const double correlation =
      varying < 2 ? not_a_number
                  : (std::pow(Moments(sums).deviation(), 2) - varying) / (varying * (varying - 1));
  return {mean_rate, real(std::ranges::count(rates, 0.0)) / units, correlation,
          entropy / std::log(units)};
}

WeightStatistics weight_statistics(const SparseMatrix& weights, double floor) {
  Range::at_least(0).check("floor", floor);
  Vector logs;
  for (const double weight : weights.values) {
    if (weight > floor) logs.push_back(std::log(weight));
  }
  const Moments moments(logs);
  Moments cubes;
  for (const double value : logs)
    cubes.add(std::pow((value - moments.mean()) / moments.deviation(), 3));
  return {real(weights.values.size()) / real(weights.size() * (weights.size() - 1)), moments.mean(),
          moments.deviation(), cubes.mean()};
}

Avalanches avalanches(std::span<const double> activity, std::optional<double> threshold) {
  require(!activity.empty(), "activity must not be empty");
  require_finite("activity", as_column(activity));
  Avalanches found{threshold.value_or(std::round(Moments(activity).mean() / 2)), {}, {}};
  Range().check("threshold", found.threshold);
  bool start_was_seen = false;
  double size = 0;
  double duration = 0;
  for (const double count : activity) {
    if (count > found.threshold) {
      size += count - found.threshold;
      ++duration;
      continue;
    }
    if (duration > 0 && start_was_seen) {
      found.sizes.push_back(size);
      found.durations.push_back(duration);
    }
    start_was_seen = true;
    size = duration = 0;
  }
  return found;
}

double power_law_exponent(std::span<const double> values, Index low, Index high) {
  Range::count(1, 1'000'000).check("low", low);
  Range::count(low + 1, 1'000'000).check("high", high);
  Moments logs;
  for (const double value : values) {
    if (value >= real(low) && value <= real(high)) logs.add(std::log(value));
  }
  require(logs.deviation() > 0, "too few different values lie between ", low, " and ", high);
  // The likelihood peaks where the law's mean log, which falls with α, equals the sample's.
  double below = -20;
  double above = 20;
  while (above - below > 1e-10) {
    const double alpha = (below + above) / 2;
    double total = 0;
    double log_total = 0;
    for (Index k = low; k <= high; ++k) {
      const double weight = std::pow(real(k), -alpha);
      total += weight;
      log_total += weight * std::log(real(k));
    }
    (log_total / total > logs.mean() ? below : above) = alpha;
  }
  return below;
}

}  // namespace millpond
