#include "tasks/forecasting/stages/jumps.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "millpond/parts/seasons.hpp"

namespace millpond::forecasting {
namespace {

/// Jumps that keep time, like a yearly peak or a train of pulses, are signal.
bool keep_time(std::span<const double> steps, double limit) {
  Vector intervals;
  for (Index t = 0, last = -1, first = -1; t < std::ssize(steps); ++t) {
    if (!(std::abs(steps[t]) > limit)) continue;
    const bool is_new = last < 0 || t > last + 2 || (t > last + 1 && steps[t] * steps[last] > 0);
    last = t;
    if (!is_new || (first >= 0 && steps[t] * steps[first] < 0)) continue;
    if (first >= 0) intervals.push_back(real(t - first));
    first = t;
  }
  if (intervals.empty()) return false;
  const auto [least, most] = std::ranges::minmax(intervals);
  if (intervals.size() == 1) return is_calendar_period(most);
  // Or it skips some beats, as office hours skip the weekend.
  const double beat = rough_median(intervals);
  const auto on_beat =
      std::ranges::count_if(intervals, [&](double gap) { return std::fmod(gap, beat) == 0; });
  return most <= 1.12 * least ||
         (beat > 2 && on_beat >= 8 && 10 * on_beat >= 8 * std::ssize(intervals));
}

}  // namespace

Vector sizes_of(std::span<const double> steps) {
  Vector sizes;
  sizes.reserve(steps.size());
  for (const double step : steps) {
    if (!std::isnan(step)) sizes.push_back(std::abs(step));
  }
  return sizes;
}

double limit_for(std::span<const double> steps) {
  constexpr Index fewest_steps = 12;
  Vector sizes = sizes_of(steps);
  const Index count = std::ssize(sizes);
  if (count < fewest_steps) return infinity;
  const double far = 10 * (1 + 20 / real(count)) * rough_median(sizes);
  const double largest = std::ranges::max(sizes);
  if (largest <= far) return largest > 0 ? std::max(2 * largest, far) : infinity;
  // Where most steps are zero, the others are all there is to the series.
  const Index few = far > 0 ? std::max<Index>(4, count * 8 / 100) : 2;
  std::ranges::partial_sort(sizes, sizes.begin() + few + 1, std::greater());
  for (Index k = few; k > 0; --k) {
    if (!(sizes[k - 1] > far && sizes[k - 1] > 1.6 * sizes[k])) continue;
    const double limit = sizes[k] > 0 ? std::min(2 * sizes[k], std::sqrt(sizes[k - 1] * sizes[k]))
                                      : sizes[k - 1] / 2;
    return keep_time(steps, limit) ? 2 * largest : std::max(limit, far);
  }
  return 2 * largest;
}

Vector steps_across_gaps(std::span<const double> values) {
  constexpr size_t longest_gap = 8;
  Vector steps(values.size(), not_a_number);
  for (size_t t = 1, last = 0; t < values.size(); ++t) {
    if (std::isnan(values[t])) continue;
    if (t - last <= longest_gap + 1) steps[t] = values[t] - values[last];
    last = t;
  }
  return steps;
}

Vector without_jumps(std::span<const double> values, double limit) {
  Vector levelled(values.begin(), values.end());
  const Vector steps = steps_across_gaps(values);
  double jumped = 0;
  for (size_t t = 0; t < values.size(); ++t) {
    if (std::abs(steps[t]) > limit) jumped += steps[t];
    levelled[t] -= jumped;
  }
  return levelled;
}

}  // namespace millpond::forecasting
