#include "tasks/forecasting/stages/smoother.hpp"

#include <algorithm>
#include <ranges>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "parts/seasonal_profile.hpp"
#include "parts/stepping.hpp"

namespace millpond::forecasting {
namespace {

// The memory is these, then a learned correction for each phase, then the season's Fourier terms.
enum Slot { expected_slot, level_slot, slope_slot, step_slot, first_correction };

/// Rates and seasons are estimated from no more than the latest so many values.
constexpr Index most_values = 4000;

/// The mean place and value of the first `count` values that are present, from either end.
std::pair<double, double> centre_of_end(std::span<const double> values, Index count,
                                        bool from_back) {
  Moments places;
  Moments heights;
  for (Index i = 0; i < std::ssize(values) && heights.count() < count; ++i) {
    const Index t = from_back ? std::ssize(values) - 1 - i : i;
    heights.add(values[t]);
    if (!std::isnan(values[t])) places.add(real(t));
  }
  return heights.count() == 0 ? std::pair(0.0, 0.0) : std::pair(places.mean(), heights.mean());
}

}  // namespace

Index Smoother::phases() const { return std::lround(period_); }

Index Smoother::memory_size() const {
  return first_correction + phases() + 2 * harmonics_for(period_);
}

std::span<double> Smoother::terms_in(std::span<double> memory) const {
  return memory.subspan(first_correction + phases(), 2 * harmonics_for(period_));
}

void Smoother::start(std::span<const double> values, std::span<double> memory) const {
  const Index count = std::ssize(values);
  require(period_ == 1 || real(count) >= 2 * period_, "a season of ", period_,
          " steps needs at least ", std::ceil(2 * period_), " rows, got ", count);
  std::ranges::fill(memory.first(memory_size()), 0.0);
  // Steps are counted from the start of the stretch that the season is taken from, less whole
  // cycles.
  const Index skipped = std::max<Index>(count - std::max(most_values, 4 * phases()), 0);
  const auto terms = terms_in(memory);
  Vector adjusted(values.begin(), values.end());
  if (period_ > 1) {
    Vector recent = adjusted;
    std::fill_n(recent.begin(), skipped, not_a_number);
    fit_seasonal_profile(recent, period_, terms);
    for (Index t = 0; t < count; ++t) adjusted[t] -= seasonal_value(terms, period_, real(t));
  }
  const auto [early_place, early] =
      centre_of_end(adjusted, trend_ == Trend::none ? count : static_cast<Index>(opening_), false);
  const auto [late_place, late] = centre_of_end(adjusted, static_cast<Index>(opening_), true);
  const bool slopes = trend_ != Trend::none && trend_ != Trend::level && trend_ != Trend::last &&
                      late_place > early_place;
  memory[slope_slot] = slopes ? (late - early) / (late_place - early_place) : 0;
  if (trend_ == Trend::saturating) memory[slope_slot] = curve_.step_from(early);
  memory[expected_slot] = early - memory[slope_slot] * early_place;
  memory[level_slot] = memory[expected_slot] - phi_ * memory[slope_slot];
  memory[expected_slot] += seasonal_value(terms, period_, 0);
}

void Smoother::step(double error, std::span<double> memory, double next_season) const {
  const Index phase = step_number(memory[step_slot]++) % phases();
  memory[slope_slot] *= phi_;
  memory[level_slot] += memory[slope_slot] + alpha_ * error;
  memory[slope_slot] += alpha_ * beta_ * error;
  if (trend_ == Trend::saturating) memory[slope_slot] = curve_.step_from(memory[level_slot]);
  memory[first_correction + phase] += (1 - alpha_) * gamma_ * error;
  memory[expected_slot] = memory[level_slot] + phi_ * memory[slope_slot] + next_season +
                          memory[first_correction + (phase + 1) % phases()];
}

void Smoother::update(double error, std::span<double> memory) const {
  step(error, memory,
       period_ > 1 ? seasonal_value(terms_in(memory), period_, memory[step_slot] + 1) : 0);
}

void Smoother::move_level(double amount, std::span<double> memory) {
  memory[level_slot] += amount;
  memory[expected_slot] += amount;
}

Vector Smoother::errors(std::span<const double> values) const {
  Vector memory(memory_size());
  start(values, memory);
  Vector errors;
  for (const double value : values) {
    errors.push_back(value - expected(memory));
    update(std::isnan(value) ? 0 : errors.back(), memory);
  }
  return errors;
}

Smoother::Smoother(Trend trend, double period, std::span<const double> values)
    : Smoother(trend, period) {
  if (trend == Trend::last) {
    (period > 1 ? gamma_ : alpha_) = 1;
    return;
  }
  if (trend == Trend::saturating) curve_ = GrowthCurve(values, period);
  values = values.last(std::min<size_t>(values.size(), std::max(most_values, 4 * phases())));
  struct Rate {
    double* value;
    double low, first, high;
  };
  std::vector<Rate> free;
  if (trend != Trend::none) free.push_back({&alpha_, 0.01, 0.5, 1});
  if (trend == Trend::linear || trend == Trend::damped) free.push_back({&beta_, 0.002, 0.05, 0.5});
  if (trend == Trend::damped) free.push_back({&phi_, 0.8, 0.95, 0.98});
  // The starting season has seen all of the values, so the error understates how fast it changes.
  // A long season has many corrections, each from one noisy value a cycle, and must move slowly.
  const double least_gamma = std::min(0.25, 3 / period);
  if (period > 1) free.push_back({&gamma_, least_gamma, least_gamma, 0.8});
  for (const Rate& rate : free) *rate.value = rate.first;

  Vector initial(memory_size());
  start(values, initial);
  Vector seasons(values.size());
  for (size_t t = 0; t < values.size(); ++t)
    seasons[t] = seasonal_value(terms_in(initial), period, real(t + 1));
  const double unit = std::max(Moments(values).deviation(), std::numeric_limits<double>::min());
  const auto squared_error = [&] {
    Vector memory = initial;
    double sum = 0;
    for (size_t t = 0; t < values.size(); ++t) {
      const double error = std::isnan(values[t]) ? 0 : values[t] - expected(memory);
      sum += (error / unit) * (error / unit);
      step(error, memory, seasons[t]);
    }
    return sum;
  };
  // A compass search: there are at most four rates, and the error is smooth in them.
  const auto descend = [&] {
    double best = squared_error();
    for (int halvings = 1; halvings <= 7; ++halvings) {
      for (const Rate& rate : free) {
        for (const double direction : {-1, -1, 1, 1}) {
          const double before = *rate.value;
          *rate.value =
              std::clamp(before + std::ldexp(direction * (rate.high - rate.low), -halvings),
                         rate.low, rate.high);
          const double now = *rate.value == before ? best : squared_error();
          if (now >= best) *rate.value = before;
          best = std::min(best, now);
        }
      }
    }
    return best;
  };
  const double from_few = descend();
  // A slow level would never forget a start taken from three noisy values.
  if (trend == Trend::none || alpha_ > 0.3) return;
  const Smoother first = *this;
  opening_ = std::clamp(std::round(real(values.size()) / 4), 3.0, 50.0);
  start(values, initial);
  if (descend() >= from_few) *this = first;
}

Vector Smoother::rates() const {
  Vector numbers{alpha_, beta_, gamma_, phi_, opening_};
  if (trend_ == Trend::saturating) numbers.append_range(curve_.numbers());
  return numbers;
}

Smoother Smoother::with_rates(Trend trend, double period, const Vector& rates) {
  require_channels("the smoothing rates", as_row(rates),
                   5 + (trend == Trend::saturating ? GrowthCurve::size : 0));
  Range::count(1, limits::steps).check("the opening of the smoothing", rates[4]);
  for (const double rate : rates | std::views::take(4)) Range{0, 1}.check("a smoothing rate", rate);
  Smoother smoother(trend, period);
  smoother.alpha_ = rates[0];
  smoother.beta_ = rates[1];
  smoother.gamma_ = rates[2];
  smoother.phi_ = rates[3];
  smoother.opening_ = rates[4];
  if (trend == Trend::saturating) smoother.curve_ = GrowthCurve(std::span(rates).subspan(5));
  return smoother;
}

}  // namespace millpond::forecasting
