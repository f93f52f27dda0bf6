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

void Outcome::add(const Outcome& other, double weight) {
  for (const auto field : {&Outcome::merit, &Outcome::valid_steps, &Outcome::outlasted,
                           &Outcome::error, &Outcome::first_error, &Outcome::steps}) {
    this->*field += weight * other.*field;
  }
}

Holdout::Holdout(const Reservoir& reservoir, const ForecasterOptions& options,
                 std::span<const ConstView> series, const Fold& fold)
    : truth_(series.back().slice_rows(series.back().rows - fold.rows, fold.rows)) {
  std::vector<ConstView> head(series.begin(), series.end());
  head.back().rows -= fold.rows;
  loop_ = prepare_loop(reservoir, options, head);
  Training training(loop_, options, head);
  path_.emplace(QrFactor::of(training.examples()));

  drivers_ = some_columns(truth_, loop_.roles.drivers);

  const Index count = std::min(fold.origins, fold.origin_rows);
  std::vector<Origin> in_order;
  Runner runner = training.runner_at_end(nullptr);
  for (Index i = 0, at = 0; i < count; ++i) {
    const Index row = i * fold.origin_rows / count;
    runner.observe(truth_.slice_rows(at, row - at), nullptr);
    in_order.push_back({at = row, runner});
  }
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, van_der_corput);
  for (const Index i : order) origins_.push_back(std::move(in_order[i]));
}

Outcome Holdout::outcome(const Readout& readout, Index origin, std::optional<Index> horizon) const {
  constexpr double hopeless_error = 4 * valid_error;
  constexpr double runaway_error = 1e3;
  constexpr double rounding_error = 1e-18;
  Runner runner = origins_[origin].runner;
  const Index first = origins_[origin].row;
  const Index end = std::min(truth_.rows, first + horizon.value_or(truth_.rows));
  Outcome outcome;
  double worst = 100 * rounding_error;
  for (Index t = first; t < end && (horizon || worst < hopeless_error); ++t) {
    if ((t - first) % 256 == 0) checkpoint();
    runner.predict(readout, drivers_.row(t));
    const Runner::Errors errors = runner.errors(truth_.row(t));
    worst = std::max(worst, errors.root_mean_square);
    outcome.valid_steps += worst <= valid_error ? 1 : 0;
    outcome.merit += 1 / (1 + (worst / valid_error) * (worst / valid_error));
    outcome.error += std::min(errors.mean_absolute, runaway_error);
    if (t == first) outcome.first_error = outcome.error;
    ++outcome.steps;
  }
  outcome.error /= outcome.steps;
  outcome.outlasted = worst <= valid_error ? 1 : 0;
  if (horizon) {
    outcome.merit = -outcome.error;
  } else if (worst <= valid_error) {
    // Had the error grown exponentially from rounding level, this is when it would fail.
    outcome.merit *= std::log(valid_error / rounding_error) / std::log(worst / rounding_error);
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

}  // namespace millpond::forecasting
