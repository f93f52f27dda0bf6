#include "millpond/parts/seasons.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <numbers>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "parts/seasonal_profile.hpp"

namespace millpond {
namespace {

constexpr std::array<Index, 6> calendar_periods{4, 7, 12, 24, 52, 365};
constexpr double least_significance = 3.7;

struct Evidence {
  Index period = 1;
  double explained = 0;     // of the variance, by the same phase in the other cycles
  double significance = 0;  // the analysis of variance by phase, as a standard normal deviate
};

/// What a scatter around the phases' means is worth, as a share of as many independent values.
/// Without this, the slow wandering of a random walk passes for a long season.
double independent_share(std::span<const double> values, const Vector& sums, const Vector& counts) {
  double products = 0, squares = 0, last = 0;
  for (size_t t = 0, phase = 0; t < values.size();
       ++t, phase = phase + 1 == sums.size() ? 0 : phase + 1) {
    if (std::isnan(values[t])) continue;
    const double rest = values[t] - sums[phase] / counts[phase];
    products += rest * last;
    squares += rest * rest;
    last = rest;
  }
  const double correlation = products > 0 ? products / squares : 0;
  return (1 - correlation * correlation) / (1 + correlation * correlation);
}

Evidence weigh(std::span<const double> values, Index period) {
  Vector sums(period);
  Vector squares(period);
  Vector counts(period);
  for (Index t = 0, phase = 0; t < std::ssize(values);
       ++t, phase = phase + 1 == period ? 0 : phase + 1) {
    if (std::isnan(values[t])) continue;
    sums[phase] += values[t];
    squares[phase] += values[t] * values[t];
    ++counts[phase];
  }
  double count = 0, sum = 0, total = 0, within = 0, left_out = 0;
  for (Index phase = 0; phase < period; ++phase) {
    if (counts[phase] == 0) continue;
    const double scatter =
        std::max(squares[phase] - sums[phase] * sums[phase] / counts[phase], 0.0);
    count += counts[phase];
    sum += sums[phase];
    total += squares[phase];
    within += scatter;
    left_out += counts[phase] < 2 ? squares[phase]
                                  : scatter * std::pow(counts[phase] / (counts[phase] - 1), 2);
  }
  total -= sum * sum / count;
  const double between_freedom = real(period - 1);
  const double within_freedom = count - real(period);
  if (!(total > 0) || within_freedom < between_freedom) return {};
  // Paulson's normal approximation to the F distribution.
  const double root = std::cbrt((total - within) / between_freedom /
                                std::max(within / within_freedom, 1e-30 * total));
  const double share =
      std::max(independent_share(values, sums, counts), std::min(1.0, 3 / between_freedom));
  const double a = 2 / (9 * share * between_freedom);
  const double b = 2 / (9 * share * within_freedom);
  return {period, 1 - left_out / total,
          ((1 - b) * root - (1 - a)) / std::sqrt(a + b * root * root)};
}

/// The period that explains most; a longer one must do clearly better than a shorter.
Evidence strongest(Index longest, double least_explained,
                   const std::function<Evidence(Index)>& weigh_period) {
  Evidence best{.explained = least_explained};
  for (Index period = 2; period <= longest; ++period) {
    checkpoint();
    const Evidence next = weigh_period(period);
    const double margin = best.period > 1 && period > best.period * 3 / 2
                              ? 0.01 + 0.1 * (1 - best.explained) * best.explained
                              : 0;
    if (next.significance > least_significance && next.explained > best.explained + margin)
      best = next;
  }
  return best;
}

/// Of the calendar periods, the one that explains most. They are so common that it need not explain
/// much, or have been seen more than three times.
Evidence calendar_season(std::span<const double> values, Index longest) {
  Evidence best;
  for (const Index period : calendar_periods) {
    if (period > longest) break;
    const Evidence next = weigh(less_moving_average(values, period), period);
    if (next.significance > least_significance && next.explained > best.explained) best = next;
  }
  return best;
}

/// The period within 2% or so whose first harmonics hold clearly more power, if there is one.
double refined(std::span<const double> values, Index whole) {
  constexpr Index shortest_fractional = 20;
  if (whole < shortest_fractional) return real(whole);
  const Vector detrended = less_moving_average(values, whole);
  const auto power = [&](double period) {
    double sum = 0;
    for (const double harmonic : {1, 2, 3})
      sum += std::norm(fourier_mean(detrended, harmonic / period));
    return sum;
  };
  double best = real(whole);
  double best_power = 1.1 * power(best);
  for (Index step = -50; step <= 50; ++step) {
    const double period = real(100 * whole + step * (1 + whole / 50)) / 100;
    if (const double next = power(period); next > best_power) {
      best = period;
      best_power = next;
    }
  }
  return best;
}

/// In units of its deviation; as logarithms if it is positive and spans a wide range.
Vector comparable(Vector values) {
  double low = infinity;
  double high = -infinity;
  for (const double value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  for (double& value : values) value = low > 0 && high > 3 * low ? std::log(value) : value;
  const Moments moments(values);
  for (double& value : values) value = (value - moments.mean()) / moments.deviation();
  return values;
}

}  // namespace

Periods::Periods(Vector lengths) : lengths_(std::move(lengths)) {
  std::erase(lengths_, 1.0);
  for (const double length : lengths_)
    require(length >= 2 && length <= 1e6, "period must be 1, for none, or from 2 to 1e6, got ",
            length);
  std::ranges::sort(lengths_);
  lengths_.erase(std::ranges::unique(lengths_).begin(), lengths_.end());
  require(lengths_.size() <= 8, "period may list at most 8 seasons, got ", lengths_.size());
}

Periods Periods::from_value(const Value& value) { return Periods(value.numbers("period")); }
Value Periods::to_value() const {
  return lengths_.size() > 1 ? list_of(lengths_) : Value(longest());
}

double season_strength(ConstView series, Index period) {
  Range::count(2, limits::steps).check("period", period);
  double sum = 0;
  for (Index c = 0; c < series.cols && 2 * period < series.rows; ++c)
    sum += weigh(less_moving_average(column_of(series, c), period), period).explained /
           real(series.cols);
  return sum;
}

Periods find_periods(ConstView series, std::span<const double> expected) {
  constexpr Index most_rows = 30'000;
  constexpr double significance_if_expected = 3;
  const double strongest = find_period(series);
  Vector tried(expected.begin(), expected.end());
  const bool is_day =
      strongest == 24 || strongest == 48 || strongest == 96 || strongest == 144 || strongest == 288;
  if (is_day) tried.insert(tried.end(), {strongest, 7 * strongest});
  if (strongest == 168 || strongest == 336) tried.insert(tried.end(), {strongest / 7, strongest});
  if (strongest == 7 || std::abs(strongest - 365.25) < 4) tried.insert(tried.end(), {7, 365.25});
  // A strongest season near to one of those is that one, seen through noise.
  std::erase_if(tried,
                [&](double period) { return period < 2 || 2.5 * period > real(series.rows); });
  const auto is_near = [&](double period) { return std::abs(period / strongest - 1) < 0.02; };
  if (strongest > 1 && std::ranges::none_of(tried, is_near)) {
    if (!is_calendar_period(strongest) || tried.empty()) return strongest;
    tried.push_back(strongest);
  }

  const Index rows = std::min(series.rows, most_rows);
  std::vector<Vector> columns;
  for (Index c = 0; c < std::min<Index>(series.cols, 8); ++c)
    columns.push_back(comparable(column_of(series.slice_rows(series.rows - rows, rows), c)));
  Vector found;
  const Periods candidates(tried);
  for (const double period : candidates.lengths()) {
    const Index whole = std::lround(period);
    bool is_there = false;
    for (Vector& values : columns) {
      const Evidence evidence = weigh(less_moving_average(values, whole), whole);
      is_there |= evidence.explained > 0.02 &&
                  evidence.significance > (std::ranges::contains(expected, period)
                                               ? significance_if_expected
                                               : least_significance);
      Vector terms(2 * harmonics_for(period));
      fit_seasonal_profile(values, period, terms);
      for (Index t = 0; t < rows; ++t) values[t] -= seasonal_value(terms, period, real(t));
    }
    if (is_there || (is_near(period) && (found.empty() || period != candidates.longest())))
      found.push_back(period);
  }
  return found.empty() ? Periods(strongest) : Periods(found);
}

bool is_calendar_period(double period) {
  return std::fmod(period, 24) == 0 || std::ranges::any_of(calendar_periods, [&](Index p) {
           return std::abs(period / real(p) - 1) < 0.01;
         });
}

double find_period(ConstView series, Index longest) {
  constexpr Index most_rows = 6000;
  constexpr Index most_columns = 8;
  require_finite("series", series, Gaps::allowed);
  const Index rows = std::min(series.rows, most_rows);
  Evidence best;
  double period = 1;
  for (Index c = 0; rows > 4 && c < std::min(series.cols, most_columns); ++c) {
    const Vector values = comparable(column_of(series.slice_rows(series.rows - rows, rows), c));
    // Changes from step to step are free of trend, but a slow season is lost in their noise.
    Vector changes(rows - 1);
    for (Index t = 1; t < rows; ++t) changes[t - 1] = values[t] - values[t - 1];
    const Moments scatter(changes);
    if (!(scatter.deviation() > 1e-9)) continue;
    // Two large jumps are always some period apart.
    for (double& change : changes)
      change = std::clamp((change - scatter.mean()) / scatter.deviation(), -2.5, 2.5);
    Evidence found = strongest(std::min(longest, rows * 2 / 5), 0.03,
                               [&](Index p) { return weigh(changes, p); });
    if (found.period == 1) {
      found = strongest(std::min(longest, rows * 4 / 15), 0.35,
                        [&](Index p) { return weigh(less_moving_average(values, p), p); });
      // A few noisy cycles do not fix their length to within 5%.
      const Evidence calendar = calendar_season(values, longest);
      if (found.period == 1 || (20 * std::abs(found.period - calendar.period) < calendar.period &&
                                calendar.explained > 0.95 * found.explained))
        found = calendar;
    }
    if (found.period == 1 || found.explained <= best.explained) continue;
    best = found;
    period = refined(values, found.period);
  }
  return period;
}

}  // namespace millpond
