#include "tasks/forecasting/stages/outliers.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "parts/stepping.hpp"
#include "tasks/forecasting/stages/jumps.hpp"

namespace millpond::forecasting {
namespace {

enum Limit { of_step, of_season, of_size, of_closure, of_zero, limit_count };
// A column's memory is these, and then its last season of steps.
enum Memory { believed, doubted, doubts, agreeing, before_closure, steps_known, first_step };

constexpr double rows_to_agree = 3;
constexpr double longest_doubt = 8;

/// Steps grow with a series that is above its usual size.
double growth_at(double value, double usual_size) {
  return usual_size > 0 && std::abs(value) > usual_size ? std::abs(value) / usual_size : 1;
}

/// Less that growth. They are NaN at the start of each series and beside gaps.
Vector steps_of(std::span<const ConstView> series, Index column, double usual_size = 0) {
  Vector steps;
  steps.reserve(series.back().rows);
  for (const ConstView& rows : series) {
    steps.push_back(not_a_number);
    for (Index t = 1; t < rows.rows; ++t) {
      const double from = rows(t - 1, column), to = rows(t, column);
      steps.push_back((to - from) / growth_at(std::min(std::abs(from), std::abs(to)), usual_size));
    }
  }
  return steps;
}

Index whole_season(double period) {
  return period > 1 && period == std::round(period) ? std::lround(period) : 0;
}

/// Whether its zeros, if any, come in a few runs and lie far below all else.
bool has_only_closures(std::span<const double> values, double usual_size) {
  Index runs = 0, low = 0;
  for (size_t t = 0; t < values.size(); ++t) {
    runs += values[t] == 0 && (t == 0 || values[t - 1] != 0) ? 1 : 0;
    low += values[t] > 0 && values[t] < usual_size / 4 ? 1 : 0;
  }
  const Index count = std::ssize(values);
  return usual_size > 0 && count >= 24 && runs <= 1 + count / 60 && low <= count / 100;
}

}  // namespace

Outliers::Outliers(const StageContext& context)
    : roles_(context.roles),
      period_(whole_season(context.options.period.cycle())),
      each_(first_step + period_),
      limits_(roles_.columns, limit_count, infinity) {}

Outliers::Outliers(const StageContext& context, std::span<const ConstView> series)
    : Outliers(context) {
  is_idle_ = period_ == 0;
  std::vector<Index> driven;
  for (const Index c : roles_.drivers) {
    const Vector steps = steps_of(series, c);
    Vector sizes = sizes_of(steps);
    limits_(c, of_step) = sizes.empty() ? infinity : quantile_in_place(sizes, 0.9);
    for (const auto [t, step] : std::views::enumerate(steps)) {
      if (std::abs(step) > limits_(c, of_step)) driven.push_back(t);
    }
  }
  for (const Index c : roles_.outputs) {
    const Vector values = column_of(series.back(), c);
    const bool is_size = std::ranges::none_of(values, [](double value) { return value < 0; });
    limits_(c, of_size) = is_size ? rough_median(sizes_of(values)) : 0;
    limits_(c, of_closure) = std::clamp(std::floor(real(values.size()) / 12), 5.0, 45.0);
    if (is_size && has_only_closures(values, limits_(c, of_size)))
      limits_(c, of_zero) = limits_(c, of_size) / 4;
    is_idle_ &= !std::ranges::contains(values, 0.0);
    Vector steps = steps_of(series, c, limits_(c, of_size));
    for (const Index t : driven) steps[t] = not_a_number;
    const double limit = limits_(c, of_step) = limit_for(steps);
    // With room to spare, since the first row is judged against its neighbours' median.
    is_idle_ &=
        std::ranges::none_of(steps, [&](double step) { return std::abs(step) > limit / 2; });
    if (period_ == 0) continue;
    // An outlier shows here twice, a season apart, which is not to be taken for keeping time.
    Vector changes;
    for (Index t = period_; t < std::ssize(steps); ++t) {
      const bool is_plain =
          std::max(std::abs(steps[t]), std::abs(steps[t - period_])) <= limits_(c, of_step);
      if (is_plain) changes.push_back(steps[t] - steps[t - period_]);
    }
    limits_(c, of_season) = std::max(limit_for(changes), limits_(c, of_step) / 4);
  }
}

Outliers::Outliers(const StageContext& context, const Value& stored) : Outliers(context) {
  require_shape("the limits of outliers", stored.matrix(), roles_.columns, limit_count);
  limits_ = stored.matrix();
}

void Outliers::start(ConstView opening, std::span<double> memory) const {
  // So that the first row is judged too.
  for (Index c = 0; c < roles_.columns; ++c) {
    Vector first = column_of(opening.slice_rows(0, std::min<Index>(opening.rows, 3)), c);
    memory[c * each_ + believed] = all_finite(first) ? quantile_in_place(first, 0.5) : not_a_number;
    memory[c * each_ + steps_known] = -1;
  }
}

bool Outliers::is_doubted(Index column, double value, bool is_driven,
                          std::span<double> memory) const {
  if (period_ == 0 && memory[doubts] == 0 && value != 0 &&
      std::abs(value - memory[believed]) <= limits_(column, of_step)) {
    memory[believed] = value;
    return false;
  }
  const double growth = growth_at(memory[believed], limits_(column, of_size));
  const double limit = growth * limits_(column, of_step);
  const double step = value - memory[believed];
  const Index known = memory[steps_known] < 0 ? 0 : step_number(memory[steps_known]);
  const bool has_season = period_ > 0 && known >= period_;
  const double usual = has_season ? memory[first_step + known % period_] : 0;
  const auto is_near = [&](double other) {
    return std::abs(value - other) <=
           growth_at(other, limits_(column, of_size)) * limits_(column, of_step);
  };
  const bool agrees = memory[doubts] > 0 && is_near(memory[doubted]);
  const bool reopens = memory[believed] == 0 && memory[before_closure] != 0 && value != 0 &&
                       is_near(memory[before_closure]);
  // What is believed grows less sure with each doubt, which must not let a closure in.
  const bool stays_away =
      agrees && std::abs(step) > std::max(limit / 2, 2 * std::abs(value - memory[doubted]));
  const bool is_far =
      !is_driven && !reopens &&
      (stays_away ||
       (value == 0 &&
        (memory[believed] > limits_(column, of_zero) || (agrees && memory[doubted] == 0))) ||
       std::abs(step) > limit * std::sqrt(1 + memory[doubts]) ||
       (has_season && std::abs(step - usual) > growth * limits_(column, of_season)));
  memory[agreeing] = agrees ? memory[agreeing] + 1 : 1;
  const bool is_doubt =
      is_far && (value == 0 ? memory[doubts] < limits_(column, of_closure)
                            : memory[doubts] < longest_doubt && memory[agreeing] < rows_to_agree);
  if (is_far && !is_doubt && value == 0) memory[before_closure] = memory[believed];

  const double taken = is_far || reopens ? usual : step;
  if (period_ > 0) memory[first_step + known % period_] = taken;
  memory[steps_known] = std::isnan(taken) ? 0 : memory[steps_known] + 1;
  memory[believed] = is_doubt ? memory[believed] + usual : value;
  memory[doubted] = value;
  memory[doubts] = is_doubt ? memory[doubts] + 1 : 0;
  return is_doubt;
}

void Outliers::notice(Row row, std::span<double> memory) const {
  bool is_driven = false;
  for (const Index c : roles_.drivers) {
    double& last = memory[c * each_ + believed];
    is_driven |= std::abs(row[c] - std::exchange(last, row[c])) > limits_(c, of_step);
  }
  for (const Index c : roles_.outputs) {
    if (is_doubted(c, row[c], is_driven, memory.subspan(c * each_))) row[c] = not_a_number;
  }
}

std::vector<Matrix> without_outliers(std::span<const ConstView> series,
                                     const ForecasterOptions& options) {
  std::vector<Matrix> cleaned(series.begin(), series.end());
  if (!options.robust) return cleaned;
  const Roles roles(options, series.front().cols);
  const Outliers stage({options, roles}, series);
  for (const auto& [given, rows] : std::views::zip(series, cleaned)) {
    pass_through(stage, rows);
    for (const Index c : roles.outputs) {
      const auto is_masked = [&](Index t) {
        return std::isnan(rows(t, c)) && !std::isnan(given(t, c));
      };
      for (Index end = 2; end < given.rows; ++end) {
        if (is_masked(end)) continue;
        Index first = end;
        while (first > 1 && is_masked(first - 1)) --first;
        const double next = given(end, c);
        if (std::abs(next - given(end - 1, c)) >= std::abs(next - given(first - 1, c))) continue;
        for (Index t = first; t < end; ++t) rows(t, c) = given(t, c);
      }
    }
  }
  return cleaned;
}

}  // namespace millpond::forecasting
