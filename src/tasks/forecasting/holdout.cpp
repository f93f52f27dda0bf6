#include "tasks/forecasting/holdout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond::forecasting {
namespace {

constexpr double valid_error = 0.4;

/// 0, 1/2, 1/4, 3/4, 1/8, ...
double van_der_corput(Index n) { return n == 0 ? 0 : (real(n % 2) + van_der_corput(n / 2)) / 2; }

}  // namespace

Holdout::Holdout(const Reservoir& reservoir, const ForecasterOptions& options,
                 std::span<const ConstView> series, Index rows, Index origins)
    : truth_(series.back().slice_rows(series.back().rows - rows, rows)) {
  std::vector<ConstView> head(series.begin(), series.end());
  head.back().rows -= rows;
  loop_ = prepare_loop(reservoir, options, head);
  Training training(loop_, options, head);
  path_.emplace(QrFactor::of(training.examples()));

  drivers_ = Matrix(rows, std::ssize(loop_.roles.drivers));
  for (Index d = 0; d < drivers_.cols(); ++d) {
    copy(truth_.slice_cols(loop_.roles.drivers[d], 1), drivers_.view().slice_cols(d, 1));
  }

  // The last tenth has no origins, as forecasts from there would be cut short at once.
  const Index span = rows - rows / 10;
  const Index count = std::min(origins, span);
  std::vector<Origin> in_order;
  Runner runner = training.runner_at_end(nullptr);
  for (Index i = 0, at = 0; i < count; ++i) {
    const Index row = i * span / count;
    runner.observe(truth_.slice_rows(at, row - at), nullptr);
    in_order.push_back({at = row, runner});
  }
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, van_der_corput);
  for (const Index i : order) origins_.push_back(std::move(in_order[i]));
}

Vector Holdout::ridges(double least, double most) const {
  const double low = std::clamp(path_->least_useful_ridge(), least, most);
  const double high = std::clamp(path_->most_useful_ridge(), least, most);
  Vector ridges;
  for (auto e = static_cast<int>(2 * std::ceil(std::log10(high) / 2));; e -= 2) {
    ridges.push_back(std::clamp(std::pow(10.0, e), least, most));
    if (!(ridges.back() > low)) return ridges;
  }
}

Outcome Holdout::outcome(const Readout& readout, Index origin) const {
  constexpr double hopeless_error = 4 * valid_error;
  constexpr double rounding_error = 1e-18;
  checkpoint();
  Runner runner = origins_[origin].runner;
  Outcome outcome;
  double worst = 100 * rounding_error;
  for (Index t = origins_[origin].row; t < truth_.rows && worst < hopeless_error; ++t) {
    runner.predict(readout, drivers_.row(t));
    worst = std::max(worst, runner.normalised_error(truth_.row(t)));
    outcome.valid_steps += worst <= valid_error ? 1 : 0;
    outcome.reach += 1 / (1 + std::pow(worst / valid_error, 2));
  }
  if (worst <= valid_error) {
    // Had the error grown exponentially from rounding level, this is when it would fail.
    outcome.reach *= std::log(valid_error / rounding_error) / std::log(worst / rounding_error);
    outcome.outlasted = 1;
  }
  return outcome;
}

bool Holdout::is_stable(const Readout& readout, Index steps) const {
  // A forecast may follow a trend out of the training range, but no faster than the data left it.
  double allowed = 10;
  for (Index t = 0; t < truth_.rows; ++t) {
    for (const Index c : loop_.roles.outputs) {
      allowed = std::max(allowed, 3 * std::abs(loop_.transform.data().apply(truth_(t, c), c)));
    }
  }
  for (const Origin& origin : std::span(origins_).first(std::min<size_t>(origins_.size(), 4))) {
    Runner runner = origin.runner;
    for (Index t = 0; t < steps; ++t) {
      if (t % 256 == 0) checkpoint();
      runner.predict(readout, drivers_.row((origin.row + t) % drivers_.rows()));
      if (runner.excursion() > allowed * (1 + real(t) / real(truth_.rows))) return false;
    }
  }
  return true;
}

RidgeChoice race_ridges(const Holdout& holdout, const Vector& ridges, Index stable_steps) {
  constexpr double steps_per_round = 4000;
  struct Entrant {
    Readout readout;
    Outcome total = {};
    Index origins_run = 0;
  };
  const auto run_next = [&](Entrant& entrant) {
    const Outcome outcome = holdout.outcome(entrant.readout, entrant.origins_run++);
    entrant.total.valid_steps += outcome.valid_steps;
    entrant.total.reach += outcome.reach;
    entrant.total.outlasted += outcome.outlasted;
    return outcome.valid_steps;
  };
  std::vector<Entrant> entrants;
  for (const double ridge : ridges) entrants.push_back({holdout.readout(ridge)});

  auto racing = std::span(entrants);
  double spent = 0;
  for (Index origin = 0; origin < holdout.origins(); ++origin) {
    for (Entrant& entrant : racing) spent += run_next(entrant);
    std::ranges::stable_sort(racing, std::greater(),
                             [](const Entrant& e) { return e.total.reach; });
    if (spent < steps_per_round) continue;
    racing = racing.first((racing.size() + 1) / 2);
    spent = 0;
  }
  for (Entrant& entrant : entrants) {
    if (!holdout.is_stable(entrant.readout, stable_steps)) continue;
    while (entrant.origins_run < holdout.origins()) run_next(entrant);
    const Outcome& total = entrant.total;
    const double count = real(holdout.origins());
    return {entrant.readout.ridge(),
            {total.valid_steps / count, total.reach / count, total.outlasted / count},
            true};
  }
  return {ridges.front(), {}, false};
}

Index rows_to_hold_out(const ForecasterOptions& options, std::span<const ConstView> series) {
  constexpr Index most_rows = 4000;
  Index total = 0;
  for (const ConstView& rows : series) total += rows.rows;
  const Index last = series.back().rows;
  const Index spare = last - 2 - warmup_for(options, last);
  const Index rows =
      std::min({total / 5, series.size() == 1 ? spare / 2 : spare * 3 / 4, most_rows});
  require(rows > 0, "a series of ", last, " rows, with a warm-up of ", warmup_for(options, last),
          ", is too short to hold any out for validation");
  return rows;
}

double choose_ridge(const Reservoir& reservoir, const ForecasterOptions& options,
                    std::span<const ConstView> series) {
  const Index rows = rows_to_hold_out(options, series);
  const Holdout holdout(reservoir, options, series, rows, 32);
  return race_ridges(holdout, holdout.ridges(1e-32, infinity), 3 * rows).ridge;
}

}  // namespace millpond::forecasting
