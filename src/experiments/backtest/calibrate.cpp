#include <algorithm>

#include "base/checks.hpp"
#include "millpond/experiments/backtest.hpp"
#include "tasks/forecasting/paths.hpp"

namespace millpond {
namespace {

/// In deviations. Smaller errors cannot be scaled down, since rounding swallows them.
constexpr double near_rounding = 1e-12;

/// Visits the step, the output, the truth and the paths' values, wherever there are all of them.
template <class Visit>
void for_each_outcome(const Backtest& backtest, Index origin, const Visit& visit) {
  const Matrix& truth = backtest.truths[origin];
  const Matrix& paths = backtest.paths[origin];
  for (Index i = 0; i < paths.cols(); ++i) {
    if (!std::isnan(truth.data()[i]))
      visit(i / truth.cols(), i % truth.cols(), truth.data()[i], column_of(paths, i));
  }
}

/// How far a truth lay from the middle of its paths, beside how far one of those lay from the rest.
/// Both are in units of the paths' spread.
struct Miss {
  double log_step;
  double actual;
  Vector drawn;
};

/// In order of their steps.
std::vector<Miss> misses_of(const Backtest& backtest) {
  constexpr size_t most_drawn = 4;
  std::vector<Miss> misses;
  for (Index origin = 0; origin < std::ssize(backtest.origins); ++origin) {
    Vector first_spreads(backtest.deviations.size(), not_a_number);
    for_each_outcome(backtest, origin, [&](Index t, Index c, double truth, const Vector& values) {
      const double spread = Moments(values).deviation();
      if (std::isnan(first_spreads[c])) first_spreads[c] = spread;
      // Once paths have filled the data's range, they no longer show how large their errors were.
      const bool is_full =
          forecasting::saturation(spread, first_spreads[c], backtest.deviations[c]) > 0.25;
      if (!(spread > 0) || (is_full && !backtest.follows)) return;
      // Each is measured against paths that do not include it, as many for one as for the other.
      const auto miss_of = [&](double value, size_t left_out) {
        Moments others;
        for (size_t p = 0; p < values.size(); ++p) others.add(values[p], p == left_out ? 0 : 1);
        return std::abs(value - others.mean()) / std::max(others.deviation(), spread / 100);
      };
      Miss& miss = misses.emplace_back(std::log(t + 1), miss_of(truth, 0));
      for (size_t p = 0; p < most_drawn; ++p) miss.drawn.push_back(miss_of(values[p], p));
    });
  }
  std::ranges::stable_sort(misses, {}, &Miss::log_step);
  return misses;
}

double mean_log_step(std::span<const Miss> misses) {
  Moments steps;
  for (const Miss& miss : misses) steps.add(miss.log_step);
  return steps.mean();
}

/// The log of actual over drawn misses, at the edge of a 50%, an 80% and a 90% interval.
struct Excess {
  double mean = 0;
  /// How much more it is far out than near the middle.
  double of_tails = 0;
};

Excess excess_of(std::span<const Miss> misses, double tilt = 0, double scatter = 0) {
  Vector actual, drawn;
  Random random(0, Purpose::sample_paths);
  for (const Miss& miss : misses) {
    actual.push_back(miss.actual * std::exp(-tilt * miss.log_step));
    for (const double value : miss.drawn)
      drawn.push_back(scatter > 0 ? value * std::exp(scatter * random.normal()) : value);
  }
  const auto at = [&](double level) {
    constexpr double least = 0.05;  // counts often hit the middle exactly
    const double wanted = quantile_in_place(actual, level), had = quantile_in_place(drawn, level);
    return std::log(std::max(wanted, least) / std::max(had, least));
  };
  const double near = at(0.5), between = at(0.8), far = at(0.9);
  return {(near + between + far) / 3, far - near};
}

/// Against the log of the step.
double slope_of_excess(std::span<const Miss> misses) {
  const auto early = misses.first(misses.size() / 3), late = misses.subspan(misses.size() / 2);
  const double apart = mean_log_step(late) - mean_log_step(early);
  return apart > 0.5 ? (excess_of(late).mean - excess_of(early).mean) / apart : 0;
}

double late_error(const Backtest& backtest) {
  const Vector& errors = backtest.methods.front().by_step;
  return Moments(std::span(errors).subspan(errors.size() / 2)).mean();
}

/// Whether errors start far below the width of the data, which is all that bounds them.
bool is_chaotic(const Backtest& backtest) {
  return !backtest.follows && backtest.methods.front().by_step.front() < 0.15;
}

/// Overlapping forecasts share their errors, so a short backtest knows the scale only roughly. But
/// errors that hardly grow with the step are mostly fresh at each one, and tell more.
double count_independent(const Backtest& backtest) {
  const Vector& errors = backtest.methods.front().by_step;
  const double first = errors.front(), late = late_error(backtest);
  const double rows =
      real(backtest.origins.back() - backtest.origins.front() + backtest.truths.back().rows());
  if (is_chaotic(backtest) && first < late / 10)
    return std::min(real(backtest.origins.size()), rows / 20);
  const double shared = late > 0 ? std::clamp(1 - first / late, 0.1, 1.0) : 1;
  return std::min(rows / (1 + shared * real(errors.size() - 1)),
                  real(backtest.origins.size() * errors.size()));
}

/// By nearly half, since errors in training are evidence too; but what is beyond chance is kept.
double shrunk(double value, double evidence) {
  const double by_chance = 1.2 / std::sqrt(evidence);
  return value - std::clamp(0.45 * value, -by_chance, by_chance);
}

/// A precise model of chaos errs far more in some places than in others, which a backtest seldom
/// visits. That is so unless noise or rounding sets its error. This is the log's deviation.
double unevenness_of(const Backtest& backtest) {
  const double error = backtest.methods.front().by_step.front() + epsilon;
  const double from_limits =
      std::min(-std::log(error), 4 * std::log(std::max(error / near_rounding, 1.0)));
  return 0.2 + 0.045 * from_limits;
}

}  // namespace

Vector Backtest::coverage(double level) const {
  Range::above(0, 0.995).check("level", level);
  std::vector<Moments> inside(methods.front().by_step.size());
  for (Index origin = 0; origin < std::ssize(origins); ++origin) {
    for_each_outcome(*this, origin, [&](Index t, Index, double truth, const Vector& values) {
      // The truth's rank says between which two shares of the distribution it fell.
      const auto count = real(values.size() + 1);
      const double low =
          real(std::ranges::count_if(values, [&](double v) { return v < truth; })) / count;
      const double high = low + real(1 + std::ranges::count(values, truth)) / count;
      const double overlap = std::min(high, (1 + level) / 2) - std::max(low, (1 - level) / 2);
      const bool is_tied = std::ranges::contains(values, truth);
      inside[t].add(overlap <= 0 ? 0 : is_tied ? 1 : overlap * count);
    });
  }
  Vector shares;
  for (const Moments& step : inside) shares.push_back(rounded(step.mean(), 6));
  return shares;
}

std::optional<Calibration> calibrate(const Backtest& backtest, bool chose_the_model) {
  constexpr Index fewest_rows = 8;
  const Index rows = backtest.origins.back() + backtest.truths.back().rows();
  if (rows < fewest_rows ||
      std::ranges::all_of(backtest.paths, [](const Matrix& m) { return m.rows() == 0; }))
    return std::nullopt;
  Calibration calibration = backtest.calibration;
  const std::vector<Miss> misses = misses_of(backtest);
  if (misses.empty()) return calibration;
  const double evidence = std::max(count_independent(backtest), 1.0);

  const double middle = mean_log_step(misses);
  // Paths that grow too fast are the likelier fault, since an average keeps members that wander.
  const double slope = slope_of_excess(misses);
  const double tilt = std::clamp(
      slope * evidence / (slope < 0 && !is_chaotic(backtest) ? evidence + 5 : 1.5 * evidence + 8),
      -0.5, 0.5);

  // The scale is itself uncertain, which makes tails heavy, as in Student's distribution.
  const bool is_chaos = is_chaotic(backtest);
  const double unevenness = is_chaos ? unevenness_of(backtest) : 0;
  double scatter = 0.6 / std::sqrt(evidence);
  const double by_chance = 0.8 / std::sqrt(evidence);
  while (scatter < (is_chaos ? 2 : 0.5) && excess_of(misses, tilt, scatter).of_tails > by_chance)
    scatter += 0.15;
  const double excess = shrunk(excess_of(misses, tilt, scatter).mean + tilt * middle, evidence);

  // Larger errors would be magnified by logarithms, and would not part the members of an average,
  // so paths are stretched instead. But only larger errors leave chaos its limit. Those of the
  // final model, with more of the attractor to learn from, are smaller than the backtest's.
  // A filter has allowed for that; but it takes its model's errors for chance, and they add up.
  if (is_chaos) {
    calibration.gain *= std::exp(excess + (backtest.filters ? 0.2 : -0.2 - 0.15 * unevenness));
    if (backtest.methods.front().by_step.front() < 10 * near_rounding)
      calibration.gain = std::max(calibration.gain, 1.25);
  } else {
    calibration.stretch *= std::exp(excess);
  }
  // A few rows hide what the series can do, from the model and from its backtest alike.
  if (chose_the_model) calibration.stretch *= 1 + std::pow(real(fewest_rows) / real(rows), 2);
  calibration.scatter = std::max(std::hypot(calibration.scatter, scatter), unevenness);
  calibration.stretch *= std::exp(-tilt * middle);
  calibration.tilt += tilt;
  calibration.steps = std::lround(std::exp(misses.back().log_step));
  return calibration;
}

}  // namespace millpond
