#include "tasks/forecasting/stages/growth_curve.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "millpond/parts/measures.hpp"
#include "millpond/parts/readout.hpp"

namespace millpond::forecasting {

GrowthCurve::GrowthCurve(std::span<const double> values, double period) {
  constexpr Index fewest_slopes = 10;
  // Slopes are taken across whole seasons, or else far enough to rise above the noise.
  const Index reach = period > 1 ? std::lround(period) : 1 + std::ssize(values) / 14;
  const Index count = std::ssize(values) - 2 * reach;
  if (count < fewest_slopes) return;
  Vector filled(values.begin(), values.end());
  hold_gaps(as_column(filled));
  const auto mean_from = [&](Index first, Index length) {
    return Moments(std::span(filled).subspan(first, length)).mean();
  };
  const double first = mean_from(0, reach), span = mean_from(count + reach, reach) - first;
  if (!(std::abs(span) > 0)) return;
  first_ = first;
  span_ = span;

  Matrix powers(count, 2), slopes(count, 1), weights(count, 1);
  for (Index t = 0; t < count; ++t) {
    const double share =
        (mean_from(t + reach / 2 + 1, reach - (period > 1 || reach % 2 == 1 ? 0 : 1)) - first_) /
        span_;
    weights(t, 0) = std::pow(std::max(share, 0.1), 3);  // it is the late part that must be right
    powers(t, 0) = share;
    powers(t, 1) = share * share;
    slopes(t, 0) = (filled[t + 2 * reach] - filled[t]) / real(2 * reach) / span_;
  }
  const Readout fitted = fit_readout(powers, slopes, {.ridge = 0.0}, weights);
  terms_[0] = fitted.intercept()[0];
  terms_[1] = fitted.weights()(0, 0);
  terms_[2] = fitted.weights()(1, 0);
  const Matrix expected = fitted.predict(powers);
  steepest_ = std::max(std::ranges::max(expected), 0.0);

  const auto slope_of = [&](double share) { return slope_at(first_ + share * span_) / span_; };
  // A series that has moved by much of its own size is more likely to be growth.
  const bool is_large =
      std::abs(span_) > 0.6 * std::max(std::abs(first_), std::abs(first_ + span_));
  has_saturated_ = r_squared(expected, slopes, weights) > (is_large ? 0.7 : 0.93) &&
                   std::ranges::min(slopes) > -steepest_ / 4 && slope_of(1) < 0.9 * steepest_ &&
                   slope_of(2) < steepest_ / 20;
}

GrowthCurve::GrowthCurve(std::span<const double> numbers)
    : first_(numbers[0]),
      span_(numbers[1]),
      steepest_(numbers[2]),
      terms_{numbers[3], numbers[4], numbers[5]} {
  require(all_finite(numbers) && steepest_ >= 0 && span_ != 0, "the growth curve is not sound");
}

double GrowthCurve::slope_at(double level) const {
  double share = (level - first_) / span_;
  // Past its lowest point, a curve that bends up would speed up again.
  if (terms_[2] > 0 && terms_[1] < 0) share = std::min(share, -terms_[1] / (2 * terms_[2]));
  return span_ * std::clamp(terms_[0] + share * (terms_[1] + share * terms_[2]), 0.0, steepest_);
}

}  // namespace millpond::forecasting
