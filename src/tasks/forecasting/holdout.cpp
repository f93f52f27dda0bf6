#include "tasks/forecasting/holdout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "millpond/parts/measures.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond::forecasting {
namespace {

constexpr double valid_error = ValidSteps().threshold;

/// 0, 1/2, 1/4, 3/4, 1/8, ...
double van_der_corput(Index n) { return n == 0 ? 0 : (real(n % 2) + van_der_corput(n / 2)) / 2; }

}  // namespace

void Outcome::add(const Outcome& other, double weight) {
  for (const auto field :
       {&Outcome::merit, &Outcome::valid_steps, &Outcome::outlasted, &Outcome::error,
        &Outcome::first_error, &Outcome::squared_error, &Outcome::steps}) {
    this->*field += weight * other.*field;
  }
}

Holdout::Holdout(const Reservoir& reservoir, const ForecasterOptions& options,
                 std::span<const ConstView> series, const Fold& fold, bool wants_path) {
  constexpr Index most_tails = 8;
  std::vector<ConstView> head(series.begin(), series.end());
  head.back().rows -= fold.rows;
  std::vector<Index> others;
  const Index count = std::ssize(series),
              tails = fold.is_of_every_series ? std::min(count, most_tails) : 1;
  for (Index k = 0; k + 1 < tails; ++k) {
    const Index i = k * (count - 1) / (tails - 1);
    const Index kept = series[i].rows - series[i].rows * fold.rows / series.back().rows;
    if (kept == series[i].rows || kept <= warmup_for(options, kept) + options.direct_steps + 1 ||
        real(kept) < 2 * options.period.longest())
      continue;
    head[i].rows = kept;
    others.push_back(i);
  }
  std::optional<State> at_end;
  if (!wants_path || options.filter || dynamic_cast<const Window*>(&reservoir) != nullptr) {
    Member member = Member::fit({reservoir.with({}), options}, head);
    loop_ = (fitted_ = member.model)->loop;
    at_end = std::move(member.state);
  } else {
    loop_ = prepare_loop(reservoir, options, head);
    Training training(loop_, options, head);
    path_.emplace(QrFactor::of(training.examples()));
    at_end = training.state_at_end({});
  }
  const Index each = (fold.origins + std::ssize(others)) / (std::ssize(others) + 1);
  add_tail(series.back(), fold.rows, *std::move(at_end), fold.origin_rows, each,
           options.scale_each == true);
  for (const Index i : others) {
    State state(loop_, head[i]);
    state.observe(head[i].slice_rows(1, head[i].rows - 1), {});
    const Index rows = series[i].rows - head[i].rows;
    add_tail(series[i], rows, std::move(state),
             std::max<Index>(rows * fold.origin_rows / fold.rows, 1), each,
             options.scale_each == true);
  }
  std::vector<Index> order(origins_.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(van_der_corput(i % each), i); });
  std::vector<Origin> spread_out;
  for (const Index i : order) spread_out.push_back(std::move(origins_[i]));
  origins_ = std::move(spread_out);
}

void Holdout::add_tail(ConstView series, Index rows, State state, Index origin_rows, Index count,
                       bool has_own_scale) {
  const ConstView held = series.slice_rows(series.rows - rows, rows);
  const std::vector<Index>& outputs = loop_.roles.outputs;
  const Scaling scaling =
      has_own_scale ? Scaling::of(column_moments(series)).only(outputs) : loop_.outputs;
  count = std::min(count, origin_rows);
  for (Index i = 0, at = 0; i < count; ++i) {
    const Index row = i * origin_rows / count;
    state.observe(held.slice_rows(at, row - at), {});
    origins_.push_back({std::ssize(tails_), at = row, state});
  }
  tails_.push_back(
      {series, scaling, some_columns(held, outputs), some_columns(held, loop_.roles.drivers)});
}

Outcome Holdout::outcome(Head head, Index origin, std::optional<Index> horizon) const {
  constexpr double hopeless_error = 4 * valid_error;
  constexpr double greatest_error = 1e3;
  constexpr double rounding_error = 1e-18;
  State state = origins_[origin].state;
  const Tail& tail = tails_[origins_[origin].tail];
  const Index first = origins_[origin].row;
  const Index end = std::min(tail.truth.rows(), first + horizon.value_or(tail.truth.rows()));
  Outcome outcome;
  ValidSteps valid{.worst = 100 * rounding_error};
  const double& worst = valid.worst;
  for (Index t = first; t < end && (horizon || worst < hopeless_error); ++t) {
    if ((t - first) % 256 == 0) checkpoint();
    const RowError errors(state.predict(head, tail.drivers.row(t)), tail.truth.row(t),
                          tail.scaling.spread);
    valid.add(errors);
    // Credit fades once it has failed, or a forecast of the mean would earn a little for ever.
    const double overdue = std::max(real(t - first - valid.count), 0.0) / real(valid.count + 12);
    outcome.merit +=
        1 / (1 + (worst / valid_error) * (worst / valid_error)) / (1 + overdue * overdue);
    outcome.error += std::min(errors.mean_absolute, greatest_error);
    outcome.squared_error += std::pow(std::min(errors.root_mean_square, greatest_error), 2);
    if (t == first) outcome.first_error = outcome.error;
    ++outcome.steps;
  }
  outcome.error /= outcome.steps;
  outcome.squared_error /= outcome.steps;
  outcome.valid_steps = real(valid.count);
  outcome.outlasted = valid.holds() ? 1 : 0;
  if (!horizon && valid.holds()) {
    // Had the error grown exponentially from rounding level, this is when it would fail.
    outcome.merit *= std::log(valid_error / rounding_error) / std::log(worst / rounding_error);
  }
  return outcome;
}

bool Holdout::is_stable(Head head, const Plan& plan) {
  if (plan.stable_steps == 0) return true;
  if (starts_.empty()) {
    starts_.assign(origins_.begin(),
                   origins_.begin() + std::min(origins(), std::max<Index>(4, std::ssize(tails_))));
    for (const Matrix& history :
         plan.strain > 0 ? plan.trying_histories(tails_.front().series) : std::vector<Matrix>())
      starts_.emplace_back(origins_.front()).state.observe(history.view(), {});
  }
  for (const Origin& start : starts_) {
    const Tail& tail = tails_[start.tail];
    const Runaway runaway =
        plan.runaway(some_columns(tail.series, loop_.roles.outputs), tail.scaling);
    State state = start.state;
    for (Index t = 0; t < plan.stable_steps; ++t) {
      if (t % 256 == 0) checkpoint();
      const auto row = state.predict(head, tail.drivers.row((start.row + t) % tail.drivers.rows()));
      if (runaway.is_at(excursion(row, tail.scaling), t)) return false;
    }
  }
  return true;
}

}  // namespace millpond::forecasting
