#include "tasks/forecasting/window/shape.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/checks.hpp"

namespace millpond::forecasting {
namespace {

double mean_change(std::span<const double> values, Index lag) {
  if (lag >= std::ssize(values)) return 0;
  return std::transform_reduce(values.begin() + lag, values.end(), values.begin(), 0.0, std::plus(),
                               [](double a, double b) { return std::abs(a - b); }) /
         real(std::ssize(values) - lag);
}

double plain_mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / real(values.size());
}

}  // namespace

WindowShape::WindowShape(const WindowOptions& options, std::span<const double> values,
                         double fixed_size, std::span<double> features) {
  const Index rows = options.rows, season = options.season;
  const auto window = features.first(rows);
  const Index missing = rows - std::ssize(values);
  std::ranges::copy(values, window.begin() + missing);
  for (Index t = missing - 1; t >= 0; --t)
    window[t] = window[t + (std::ssize(values) >= season ? season : 1)];

  // Where the season is long, it is likely a day or a week, and the other matters too.
  const Index day = season % 7 == 0 && season >= 84 ? season / 7 : season;
  const Index other = day >= 24 && 14 * day <= rows ? 7 * day : 2;
  const std::array changes{mean_change(window, 1), mean_change(window, day),
                           mean_change(window, other),
                           mean_change(window, std::max<Index>(day / 2, 3))};
  level_ = plain_mean(options.adapts ? window.last(day) : window);
  const double own_size = changes[1] + changes[0] / 5 + 1e-12 * std::abs(level_) + 1e-300;
  size_ = options.adapts ? own_size : fixed_size;
  std::ranges::transform(changes, signature_.begin(),
                         [&](double change) { return std::log(change / own_size + 0.02); });
  signature_.back() = std::log(own_size + 1e-4);

  for (double& value : window) value = (value - level_) / size_;
  if (season == 1) return;
  const auto profile = features.subspan(rows, season);
  const Index cycles = rows / season;
  const auto whole = window.last(cycles * season);
  std::ranges::fill(profile, -plain_mean(whole));
  for (Index cycle = 0; cycle < cycles; ++cycle) {
    for (Index phase = 0; phase < season; ++phase)
      profile[phase] += whole[cycle * season + phase] / real(cycles);
  }
  for (Index t = rows - 1, phase = season - 1; t >= 0;
       --t, phase = (phase > 0 ? phase : season) - 1)
    window[t] -= profile[phase];
  profile_ = profile;
}

}  // namespace millpond::forecasting
