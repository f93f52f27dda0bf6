#include "tasks/panel/model.hpp"

#include <algorithm>

namespace millpond::panel {

Widths Widths::of(ConstView ratios) {
  constexpr Index fewest = 8;
  Vector log_steps, log_means;
  for (Index t = 0; t < ratios.cols; ++t) {
    Moments sizes;
    for (const double ratio : column_of(ratios, t)) sizes.add(std::min(std::abs(ratio), 30.0));
    if (!(sizes.mean() > 0)) continue;
    log_steps.push_back(std::log(t + 1));
    log_means.push_back(std::log(sizes.mean()));
  }
  Widths widths;
  if (const double alike = log_steps.size() > 2 ? correlation(log_steps, log_means) : not_a_number;
      !std::isnan(alike))
    widths.growth = std::clamp(
        alike * Moments(log_means).deviation() / Moments(log_steps).deviation(), 0.0, 1.2);

  Vector sizes;
  for (Index i = 0; i < ratios.rows; ++i) {
    for (Index t = 0; t < ratios.cols; ++t) {
      if (std::isfinite(ratios(i, t)))
        sizes.push_back(std::abs(ratios(i, t)) / std::pow(t + 1, widths.growth));
    }
  }
  if (std::ssize(sizes) < fewest) return widths;
  // The errors of one forecast go together, so a few forecasts know their spread only roughly.
  const double allowance = 1 + 1.5 / real(ratios.rows);
  std::ranges::sort(sizes);
  for (Index k = 0; k <= levels; ++k)
    widths.multiples.push_back(allowance * sizes[k * (std::ssize(sizes) - 1) / levels]);
  return widths;
}

double Widths::multiple(double level) const {
  Range::above(0, 0.995).check("level", level);
  const auto below = static_cast<size_t>(level * levels);
  return std::lerp(multiples[below], multiples[below + 1], level * levels - real(below));
}

Blend blend(std::span<const Vector> forecasts, std::span<const double> weights, const Track& track,
            Index steps) {
  Blend result{Vector(steps, track.last), Vector(steps)};
  std::vector<std::pair<double, double>> votes;
  for (Index t = 0; t < steps; ++t) {
    votes.clear();
    double total = 0;
    for (size_t m = 0; m < forecasts.size(); ++m) {
      if (forecasts[m].empty() || weights[m] == 0) continue;
      votes.emplace_back(forecasts[m][t], weights[m]);
      total += weights[m];
    }
    std::ranges::sort(votes);
    Moments middle, all;
    for (double below = 0; const auto& [value, weight] : votes) {
      middle.add(
          value,
          std::max(std::min(below + weight, 0.75 * total) - std::max(below, 0.25 * total), 0.0));
      all.add(value, weight);
      below += weight;
    }
    if (!votes.empty()) result.values[t] = middle.mean();
    // Methods disagree most where they will be most wrong.
    const double disagreement = (votes.empty() ? 0 : all.deviation()) + track.change / 4;
    result.scales[t] = std::cbrt(track.change) * std::cbrt(track.noise + track.change / 10) *
                       std::cbrt(disagreement) * std::pow(track.unrest + 0.1, 0.25);
  }
  return result;
}

Vector weights_for(const Track& track, std::span<const Method> methods, const Vector& usual) {
  if (!track.is_intermittent || std::ranges::none_of(methods, &Method::gives_rates)) return usual;
  Vector weights;
  for (const Method& method : methods) weights.push_back(method.gives_rates ? 1 : 0);
  return weights;
}

}  // namespace millpond::panel
