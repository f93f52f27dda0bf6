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

Smoother::Smoother(Trend trend, const Periods& periods) : trend_(trend) {
  // With no season, there is one of a single phase.
  const bool has_several = periods.any() && trend != Trend::last;
  for (const double period : has_several ? periods.lengths() : Vector{periods.longest()}) {
    const Index first = seasons_.empty() ? Index{first_correction} : seasons_.back().end,
                phases = std::lround(period);
    seasons_.push_back(
        {period, phases, first, first + phases, first + phases + 2 * harmonics_for(period)});
  }
}

Index Smoother::memory_size() const { return seasons_.back().end; }

double Smoother::fixed_seasons(std::span<const double> memory, double step) const {
  double sum = 0;
  for (const Season& season : seasons_) {
    if (season.period > 1)
      sum += seasonal_value(memory.subspan(season.terms, season.end - season.terms), season.period,
                            step);
  }
  return sum;
}

void Smoother::start(std::span<const double> values, std::span<double> memory) const {
  const Index count = std::ssize(values);
  const double longest = seasons_.back().period;
  require(longest == 1 || real(count) >= 2 * longest, "a season of ", longest,
          " steps needs at least ", std::ceil(2 * longest), " rows, got ", count);
  std::ranges::fill(memory.first(memory_size()), 0.0);
  Vector adjusted(values.begin(), values.end());
  for (const Season& season : seasons_) {
    if (season.period == 1) continue;
    const auto terms = memory.subspan(season.terms, season.end - season.terms);
    Vector recent = adjusted;
    std::fill_n(recent.begin(),
                std::max<Index>(count - std::max(most_values, 4 * season.phases), 0), not_a_number);
    fit_seasonal_profile(recent, season.period, terms);
    for (Index t = 0; t < count; ++t) adjusted[t] -= seasonal_value(terms, season.period, real(t));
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
  memory[expected_slot] += fixed_seasons(memory, 0);
}

void Smoother::step(double error, std::span<double> memory, double next_fixed) const {
  const Index now = step_number(memory[step_slot]++);
  memory[slope_slot] *= phi_;
  memory[level_slot] += memory[slope_slot] + alpha_ * error;
  memory[slope_slot] += alpha_ * beta_ * error;
  if (trend_ == Trend::saturating) memory[slope_slot] = curve_.step_from(memory[level_slot]);
  memory[expected_slot] = memory[level_slot] + phi_ * memory[slope_slot] + next_fixed;
  for (const Season& season : seasons_) {
    const Index phase = now % season.phases;
    memory[season.corrections + phase] += (1 - alpha_) * season.gamma * error;
    memory[expected_slot] +=
        memory[season.corrections + (phase + 1 < season.phases ? phase + 1 : 0)];
  }
}

void Smoother::update(double error, std::span<double> memory) const {
  step(error, memory, fixed_seasons(memory, memory[step_slot] + 1));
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

Smoother::Smoother(Trend trend, const Periods& periods, std::span<const double> values)
    : Smoother(trend, periods) {
  if (trend == Trend::last) {
    (periods.any() ? seasons_[0].gamma : alpha_) = 1;
    return;
  }
  if (trend == Trend::saturating) curve_ = GrowthCurve(values, periods.longest());
  values = values.last(
      std::min<size_t>(values.size(), std::max(most_values, 4 * seasons_.back().phases)));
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
  for (Season& season : seasons_) {
    const double least = std::min(0.25, 3 / season.period);
    if (season.period > 1)
      free.push_back({&season.gamma, least, least, 0.8 / real(seasons_.size())});
  }
  for (const Rate& rate : free) *rate.value = rate.first;

  Vector initial(memory_size());
  start(values, initial);
  Vector seasons(values.size());
  for (size_t t = 0; t < values.size(); ++t) seasons[t] = fixed_seasons(initial, real(t + 1));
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
  // A compass search: there are few rates, and the error is smooth in them.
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
  Vector numbers{alpha_, beta_, seasons_[0].gamma, phi_, opening_};
  for (const Season& season : seasons_ | std::views::drop(1)) numbers.push_back(season.gamma);
  if (trend_ == Trend::saturating) numbers.append_range(curve_.numbers());
  return numbers;
}

Smoother Smoother::with_rates(Trend trend, const Periods& periods, const Vector& rates) {
  Smoother smoother(trend, periods);
  const Index seasons = std::ssize(smoother.seasons_);
  require_channels("the smoothing rates", as_row(rates),
                   4 + seasons + (trend == Trend::saturating ? GrowthCurve::size : 0));
  const auto rate = [&](Index i) {
    Range{0, 1}.check("a smoothing rate", rates[i]);
    return rates[i];
  };
  smoother.alpha_ = rate(0);
  smoother.beta_ = rate(1);
  smoother.phi_ = rate(3);
  Range::count(1, limits::steps)
      .check("the opening of the smoothing", smoother.opening_ = rates[4]);
  for (Index i = 0; i < seasons; ++i) smoother.seasons_[i].gamma = rate(i == 0 ? 2 : 4 + i);
  if (trend == Trend::saturating)
    smoother.curve_ = GrowthCurve(std::span(rates).subspan(4 + seasons));
  return smoother;
}

}  // namespace millpond::forecasting
