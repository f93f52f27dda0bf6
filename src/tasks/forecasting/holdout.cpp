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
                 std::span<const ConstView> series, const Fold& fold) {
  const ConstView held = series.back().slice_rows(series.back().rows - fold.rows, fold.rows);
  std::vector<ConstView> head(series.begin(), series.end());
  head.back().rows -= fold.rows;
  std::optional<State> at_end;
  if (dynamic_cast<const Window*>(&reservoir) != nullptr) {
    Member member = Member::fit({reservoir.with({}), options}, head);
    loop_ = (fitted_ = member.model)->loop;
    at_end = std::move(member.state);
  } else {
    loop_ = prepare_loop(reservoir, options, head);
    Training training(loop_, options, head);
    path_.emplace(QrFactor::of(training.examples()));
    at_end = training.state_at_end({});
  }
  series_ = series.back();
  scaling_ = options.scale_each == true
                 ? Scaling::of(column_moments(series_)).only(loop_.roles.outputs)
                 : loop_.outputs;

  truth_ = some_columns(held, loop_.roles.outputs);
  drivers_ = some_columns(held, loop_.roles.drivers);

  const Index count = std::min(fold.origins, fold.origin_rows);
  std::vector<Origin> in_order;
  State& state = *at_end;
  for (Index i = 0, at = 0; i < count; ++i) {
    const Index row = i * fold.origin_rows / count;
    state.observe(held.slice_rows(at, row - at), {});
    in_order.push_back({at = row, state});
  }
  std::vector<Index> order(count);
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, van_der_corput);
  for (const Index i : order) origins_.push_back(std::move(in_order[i]));
}

Outcome Holdout::outcome(Head head, Index origin, std::optional<Index> horizon) const {
  constexpr double hopeless_error = 4 * valid_error;
  constexpr double greatest_error = 1e3;
  constexpr double rounding_error = 1e-18;
  State state = origins_[origin].state;
  const Index first = origins_[origin].row;
  const Index end = std::min(truth_.rows(), first + horizon.value_or(truth_.rows()));
  Outcome outcome;
  ValidSteps valid{.worst = 100 * rounding_error};
  const double& worst = valid.worst;
  for (Index t = first; t < end && (horizon || worst < hopeless_error); ++t) {
    if ((t - first) % 256 == 0) checkpoint();
    const RowError errors(state.predict(head, drivers_.row(t)), truth_.row(t), scaling_.spread);
    valid.add(errors);
    outcome.merit += 1 / (1 + (worst / valid_error) * (worst / valid_error));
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
    starts_.assign(origins_.begin(), origins_.begin() + std::min<Index>(origins(), 4));
    for (const Matrix& history :
         plan.strain > 0 ? plan.trying_histories(series_) : std::vector<Matrix>())
      starts_.emplace_back(origins_.front()).state.observe(history.view(), {});
  }
  const Runaway runaway = plan.runaway(some_columns(series_, loop_.roles.outputs), scaling_);
  for (const Origin& start : starts_) {
    State state = start.state;
    for (Index t = 0; t < plan.stable_steps; ++t) {
      if (t % 256 == 0) checkpoint();
      const auto row = state.predict(head, drivers_.row((start.row + t) % drivers_.rows()));
      if (runaway.is_at(excursion(row, scaling_), t)) return false;
    }
  }
  return true;
}

}  // namespace millpond::forecasting
