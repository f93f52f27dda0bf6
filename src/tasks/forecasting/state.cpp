#include "tasks/forecasting/state.hpp"

#include "base/parallel.hpp"
#include "parts/stepping.hpp"

namespace millpond::forecasting {

State::State(const Loop& loop, const Position& position)
    : loop_(&loop),
      stream_(loop.network),
      latest_(position.latest),
      memory_(position.memory),
      plan_(loop.direct_steps, std::ssize(loop.roles.outputs)),
      row_(loop.roles.columns),
      planned_(row_),
      spare_(row_),
      input_(loop.roles.inputs()),
      features_(loop.network->sizes().features),
      prediction_(loop.roles.outputs.size()) {
  if (!position.reservoir.empty()) stream_.set_state(position.reservoir);
}

State::State(const Loop& loop, ConstView series)
    : State(loop, Position{{},
                           Vector(loop.roles.columns),
                           loop.stages.start(
                               series.slice_rows(0, std::min(series.rows, loop.opening_rows)))}) {
  read(series.row(0));
  take_fed_back(false);
}

bool State::read(std::span<const double> row) {
  std::ranges::copy(row, row_.begin());
  loop_->stages.forward(row_, memory_);
  return take(loop_->roles.drivers);
}

bool State::take(const std::vector<Index>& columns) {
  bool has_gap = false;
  for (const Index c : columns) {
    has_gap |= std::isnan(row_[c]);
    if (!std::isnan(row_[c])) latest_[c] = row_[c];
  }
  return has_gap;
}

void State::take_fed_back(bool gaps_are_predicted) {
  latest_had_gap_ = take(loop_->roles.fed_back);
  if (latest_had_gap_ && (gaps_are_predicted || loop_->stages.follows())) {
    for (const Index c : loop_->roles.fed_back) {
      if (std::isnan(row_[c])) latest_[c] = gaps_are_predicted ? planned_[c] : 0;
    }
  }
  advance_stages();
}

void State::advance_stages() {
  if (loop_->stages.follows()) loop_->stages.advance(spare_ = latest_, memory_);
}

void State::write_input(std::span<double> input) const {
  auto next = input.begin();
  for (const Index c : loop_->roles.fed_back) *next++ = latest_[c];
  for (const Index c : loop_->roles.drivers) *next++ = latest_[c];
}

void State::drive() {
  write_input(input_);
  stream_.advance(as_row(input_), as_row(features_));
}

void State::plan(const Readout& readout) {
  drive();
  readout.apply(features_, as_row(plan_).row(0));
}

void State::choose_from_plan(Index step) {
  for (Index o = 0; const Index c : loop_->roles.outputs) planned_[c] = plan_(step, o++);
  loop_->stages.confine(planned_);
}

void State::predict_from_plan(Index step) {
  choose_from_plan(step);
  loop_->stages.invert(spare_ = planned_, memory_);
  for (Index o = 0; const Index c : loop_->roles.outputs) prediction_[o++] = spare_[c];
}

void State::train_on(ConstView rows, View features, View targets) {
  Matrix inputs = Matrix::uninitialised(rows.rows, std::ssize(input_));
  for (Index t = 0; t < rows.rows; ++t) {
    const bool input_has_gap = read(rows.row(t)) || latest_had_gap_;
    write_input(inputs.row(t));
    for (Index o = 0; const Index c : loop_->roles.outputs) targets(t, o++) = row_[c];
    if (input_has_gap) targets(t, 0) = not_a_number;
    take_fed_back(false);
  }
  if (noise_ && noise_->first > 0) {
    for (double& value : inputs) value += noise_->first * noise_->second.normal();
  }
  stream_.advance(inputs, features);
}

std::span<const double> State::step(std::span<const double> row, const Readout& readout) {
  read(row);
  plan(readout);
  predict_from_plan(0);
  take_fed_back(!Runaway().is_at(excursion(), 0));
  return prediction_;
}

void State::observe(std::span<const double> row, const Readout* readout) {
  if (readout != nullptr && !all_finite(row)) return void(step(row, *readout));
  read(row);
  drive();
  take_fed_back(false);
}

void State::observe(ConstView rows, const Readout* readout) {
  in_pieces(rows.rows, steps_per_checkpoint(*loop_->network), [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t) observe(rows.row(t), readout);
  });
}

std::span<const double> State::predict(const Readout& readout, std::span<const double> drivers) {
  const auto take_planned = [&] {
    for (const Index c : loop_->roles.fed_back) latest_[c] = planned_[c];
  };
  if (!drivers.empty()) {
    std::ranges::fill(spare_, not_a_number);
    for (size_t d = 0; const Index c : loop_->roles.drivers) spare_[c] = drivers[d++];
    read(spare_);
  }
  if (used_ == plan_.rows()) {
    // The network reads a plan only once it is used up, so a short forecast never needs this.
    for (Index step = 0; used_ > 1 && step < used_; ++step) {
      if (step > 0) drive();
      choose_from_plan(step);
      take_planned();
    }
    used_ = 0;
  }
  if (used_ == 0) plan(readout);
  predict_from_plan(used_++);
  take_planned();
  advance_stages();
  return prediction_;
}

}  // namespace millpond::forecasting
