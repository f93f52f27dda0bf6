#include "experiments/panel/cases.hpp"

#include "base/vector_ops.hpp"

namespace millpond::panel {
namespace {

Vector forecast_or_naive(const Case& one, Index method) {
  return one.forecasts[method].empty() ? Vector(one.truth.size(), one.before.last)
                                       : one.forecasts[method];
}

}  // namespace

double Case::error_of(std::span<const double> forecast) const {
  constexpr double greatest = 20;
  double sum = 0, count = 0;
  for (size_t t = 0; t < truth.size(); ++t) {
    if (std::isnan(truth[t])) continue;
    sum += std::abs(std::max(forecast[t], before.floor - effects[t]) - truth[t]);
    ++count;
  }
  return std::min(sum / count / before.change, greatest);
}

double mean_error(std::span<const Case* const> cases, Index method) {
  Moments errors;
  for (const Case* one : cases) errors.add(one->error_of(forecast_or_naive(*one, method)));
  return errors.count() > 0 ? errors.mean() : 0;
}

Vector single_weight(std::span<const Case* const> cases, Index methods, Index first) {
  Vector merits(methods, -infinity), weights(methods);
  for (Index m = first; m < methods; ++m) merits[m] = -mean_error(cases, m);
  weights[index_of_largest(merits)] = 1;
  return weights;
}

Vector blend_weights(std::span<const Case* const> cases, Index methods) {
  constexpr Index rounds = 20;
  constexpr double shared = 0.3;
  constexpr double far_behind = 1.35;
  Vector weights(methods, 1 / real(methods)), errors;
  if (cases.empty()) return weights;
  for (Index m = 0; m < methods; ++m) errors.push_back(mean_error(cases, m));
  const auto is_near = [&, least = std::ranges::min(errors)](double error) {
    return error <= far_behind * least;
  };
  for (Index m = 0; m < methods; ++m)
    weights[m] = is_near(errors[m]) ? shared / real(std::ranges::count_if(errors, is_near)) : 0;

  std::vector<Vector> sums(cases.size(), Vector(cases.front()->truth.size()));
  for (Index round = 1; round <= rounds; ++round) {
    Vector merits(methods);
    for (Index m = 0; m < methods; ++m) {
      for (size_t i = 0; i < cases.size(); ++i) {
        Vector mean = forecast_or_naive(*cases[i], m);
        add_scaled(1, sums[i], mean);
        scale(1 / real(round), mean);
        merits[m] -= cases[i]->error_of(mean);
      }
    }
    const Index best = index_of_largest(merits);
    weights[best] += (1 - shared) / rounds;
    for (size_t i = 0; i < cases.size(); ++i)
      add_scaled(1, forecast_or_naive(*cases[i], best), sums[i]);
  }
  return weights;
}

}  // namespace millpond::panel
