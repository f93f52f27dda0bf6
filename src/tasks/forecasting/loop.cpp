#include "tasks/forecasting/loop.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "parts/stepping.hpp"

namespace millpond::forecasting {

Runner::Runner(const Loop& loop, const Position& position)
    : loop_(&loop),
      stream_(loop.network),
      latest_(position.latest),
      memory_(position.memory),
      input_(loop.roles.inputs()),
      features_(loop.network->sizes().features),
      plan_(loop.direct_steps, std::ssize(loop.roles.outputs)),
      scaled_prediction_(loop.roles.outputs.size()),
      prediction_(loop.roles.outputs.size()) {
  if (!position.state.empty()) stream_.set_state(position.state);
}

Runner::Runner(const Loop& loop, ConstView series)
    : Runner(loop, Position{{}, Vector(loop.roles.columns), loop.transform.start(series)}) {
  take(loop_->roles.drivers, series.row(0));
  take_fed_back(series.row(0), false);
}

void Runner::add_noise(double deviation, Random random) {
  noise_ = deviation;
  random_ = random;
}

bool Runner::take(const std::vector<Index>& columns, std::span<const double> row) {
  bool has_gap = false;
  for (const Index c : columns) {
    has_gap |= std::isnan(row[c]);
    if (!std::isnan(row[c])) latest_[c] = loop_->transform.to_model(row[c], c, memory_);
  }
  return has_gap;
}

void Runner::take_fed_back(std::span<const double> row, bool gaps_are_predicted) {
  latest_had_gap_ = take(loop_->roles.fed_back, row);
  if (latest_had_gap_) {
    for (size_t o = 0; const Index c : loop_->roles.outputs) {
      if (std::isnan(row[c]))
        latest_[c] =
            gaps_are_predicted ? scaled_prediction_[o] : loop_->transform.stand_in(latest_[c]);
      ++o;
    }
  }
  loop_->transform.advance(latest_, memory_);
}

void Runner::write_input(std::span<double> input) const {
  auto next = input.begin();
  for (const Index c : loop_->roles.fed_back) *next++ = latest_[c];
  for (const Index c : loop_->roles.drivers) *next++ = latest_[c];
}

void Runner::drive() {
  write_input(input_);
  stream_.advance(as_row(input_), as_row(features_));
}

/// Has the network read the used rows of the plan, but for the last, which is left in `latest_`.
/// A forecast that ends within one plan never needs this.
void Runner::catch_up() {
  for (Index step = 0; used_ > 1 && step < used_; ++step) {
    if (step > 0) drive();
    for (Index o = 0; const Index c : loop_->roles.outputs)
      latest_[c] = loop_->transform.confined(plan_(step, o++), c);
  }
  used_ = 0;
}

void Runner::predict_from_plan(Index step) {
  for (Index o = 0; const Index c : loop_->roles.outputs) {
    scaled_prediction_[o] = loop_->transform.confined(plan_(step, o), c);
    prediction_[o] = loop_->transform.to_data(scaled_prediction_[o], c, memory_);
    ++o;
  }
}

void Runner::train_on(ConstView rows, View features, View targets) {
  Matrix inputs = Matrix::uninitialised(rows.rows, std::ssize(input_));
  for (Index t = 0; t < rows.rows; ++t) {
    const auto row = rows.row(t);
    const bool input_has_gap = take(loop_->roles.drivers, row) || latest_had_gap_;
    write_input(inputs.row(t));
    for (Index o = 0; const Index c : loop_->roles.outputs)
      targets(t, o++) = loop_->transform.to_model(row[c], c, memory_);
    if (input_has_gap) targets(t, 0) = not_a_number;
    take_fed_back(row, false);
  }
  if (noise_ > 0) {
    for (double& value : inputs) value += noise_ * random_->normal();
  }
  stream_.advance(inputs, features);
}

void Runner::observe(std::span<const double> row, const Readout* readout) {
  constexpr double most_plausible_excursion = 100;
  take(loop_->roles.drivers, row);
  drive();
  const bool predicts = readout != nullptr && !all_finite(row);
  if (predicts) {
    readout->apply(features_, as_row(plan_).row(0));
    predict_from_plan(0);
  }
  take_fed_back(row, predicts && excursion() < most_plausible_excursion);
}

void Runner::observe(ConstView rows, const Readout* readout) {
  in_pieces(rows.rows, steps_per_checkpoint(*loop_->network), [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t) observe(rows.row(t), readout);
  });
}

std::span<const double> Runner::predict(const Readout& readout, std::span<const double> drivers) {
  for (size_t d = 0; const Index c : loop_->roles.drivers) {
    if (!std::isnan(drivers[d])) latest_[c] = loop_->transform.to_model(drivers[d], c, memory_);
    ++d;
  }
  if (used_ == plan_.rows()) catch_up();
  if (used_ == 0) {
    drive();
    readout.apply(features_, as_row(plan_).row(0));
  }
  predict_from_plan(used_++);
  for (size_t o = 0; const Index c : loop_->roles.outputs) latest_[c] = scaled_prediction_[o++];
  loop_->transform.advance(latest_, memory_);
  return prediction_;
}

Runner::Errors Runner::errors(std::span<const double> row) const {
  double squares = 0;
  double sizes = 0;
  double count = 0;
  for (size_t o = 0; const Index c : loop_->roles.outputs) {
    const double error = (prediction_[o++] - row[c]) / loop_->transform.data().spread[c];
    if (std::isnan(row[c])) continue;
    squares += error * error;
    sizes += std::abs(error);
    ++count;
  }
  if (std::isnan(squares)) return {infinity, infinity};
  return count == 0 ? Errors{} : Errors{std::sqrt(squares / count), sizes / count};
}

double Runner::excursion() const {
  double largest = 0;
  for (size_t o = 0; const Index c : loop_->roles.outputs) {
    const double distance = std::abs(loop_->transform.data().apply(prediction_[o++], c));
    largest = std::isnan(distance) ? infinity : std::max(largest, distance);
  }
  return largest;
}

}  // namespace millpond::forecasting
