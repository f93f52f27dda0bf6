#include "tasks/forecasting/state.hpp"

#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/stepping.hpp"

namespace millpond::forecasting {

State::State(const Loop& loop, const Position& position)
    : loop_(&loop),
      stream_(loop.network),
      latest_(position.latest),
      memory_(position.memory),
      unseen_(position.unseen.empty() ? Vector(loop.roles.outputs.size()) : position.unseen),
      plan_(loop.direct_steps, std::ssize(loop.roles.outputs)),
      row_(loop.roles.columns),
      planned_(row_),
      spare_(row_),
      input_(loop.inputs()),
      features_(loop.network->sizes().features),
      prediction_(loop.roles.outputs.size()),
      room_(loop.room) {
  if (!position.reservoir.empty()) stream_.set_state(position.reservoir);
  if (!loop.dynamics) return;
  filter_.emplace(*loop.dynamics);
  auto next = std::ranges::copy(stream_.state(), filter_->point.begin()).out;
  for (const Index c : loop.roles.fed_back) *next++ = latest_[c];
  if (position.covariance.size() > 0) filter_->covariance = position.covariance;
  filter_->strikes = position.strikes;
}

State::State(const Loop& loop, ConstView series)
    : State(loop, Position{{},
                           Vector(loop.roles.columns),
                           loop.stages.start(
                               series.slice_rows(0, std::min(series.rows, loop.opening_rows)))}) {
  read(series.row(0));
  filter_ ? weigh_fed_back() : take_fed_back(false);
}

bool State::read(std::span<const double> row) {
  std::ranges::copy(row, row_.begin());
  loop_->stages.observe(row_, memory_);
  for (size_t o = 0; const Index c : loop_->roles.outputs) {
    const bool is_missed = std::isnan(row_[c]) && std::ranges::contains(loop_->roles.fed_back, c);
    unseen_[o] = is_missed ? unseen_[o] + 1 : 0;
    ++o;
  }
  return take(loop_->roles.drivers);
}

void State::read_drivers(std::span<const double> row) {
  if (loop_->roles.drivers.empty()) return;
  std::ranges::copy(row, row_.begin());
  loop_->stages.forward(row_, memory_);
  take(loop_->roles.drivers);
}

void State::give_drivers(std::span<const double> drivers) {
  if (drivers.empty()) return;
  std::ranges::fill(spare_, not_a_number);
  for (size_t d = 0; const Index c : loop_->roles.drivers) spare_[c] = drivers[d++];
  read_drivers(spare_);
}

double State::floor(Index output) const {
  Vector row(loop_->roles.columns, -infinity);
  loop_->stages.bound(row, memory_);
  return row[loop_->roles.outputs[output]];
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
  has_met_a_gap_ |= latest_had_gap_;
  if (latest_had_gap_ && (gaps_are_predicted || loop_->stages.follows())) {
    for (const Index c : loop_->roles.fed_back) {
      if (std::isnan(row_[c])) latest_[c] = gaps_are_predicted ? planned_[c] : 0;
    }
  }
  advance_stages();
}

void State::advance_filter() {
  write_input(input_);
  filter_->advance(std::span(input_).last(loop_->roles.drivers.size()));
}

void State::weigh_fed_back() {
  for (size_t i = 0; const Index c : loop_->roles.fed_back) input_[i++] = row_[c];
  filter_->observe(input_);
  take_filtered();
}

void State::take_filtered() {
  const size_t first = stream_.state().size();
  stream_.set_state(std::span(filter_->point).first(first));
  for (size_t i = first; const Index c : loop_->roles.fed_back) latest_[c] = filter_->point[i++];
}

void State::scatter(Random& random, double gain) {
  filter_->draw(random, gain);
  take_filtered();
}

void State::advance_stages() {
  if (loop_->stages.follows()) loop_->stages.advance(spare_ = latest_, memory_);
}

void State::write_input(std::span<double> input) {
  auto next = input.begin();
  for (const Index c : loop_->roles.fed_back) *next++ = latest_[c];
  for (const Index c : loop_->roles.drivers) *next++ = latest_[c];
  if (!loop_->physics) return;
  const auto& columns = loop_->roles.fed_back;
  const auto predicted = input.last(columns.size());
  loop_->stages.invert(spare_ = latest_, memory_);
  loop_->physics(spare_, predicted);
  for (size_t i = 0; i < columns.size(); ++i) spare_[columns[i]] = predicted[i];
  loop_->stages.forward(spare_, memory_);
  for (size_t i = 0; i < columns.size(); ++i) predicted[i] = spare_[columns[i]];
  // Only a correction is left to learn, and units that are driven gently do that best.
  scale(0.2, input);
}

void State::drive() {
  write_input(input_);
  stream_.advance(as_row(input_), as_row(features_));
}

void State::plan(Head head) {
  drive();
  head.plan(features_, plan_, room_);
}

void State::choose_from_plan(Index step) {
  for (Index o = 0; const Index c : loop_->roles.outputs) planned_[c] = plan_(step, o++);
  loop_->stages.confine(planned_);
  for (const Index c : loop_->roles.drivers) planned_[c] = latest_[c];
}

bool State::is_plan_sound() const {
  return std::ranges::all_of(loop_->roles.fed_back, [&](Index c) {
    return !Runaway().is_at(
               std::abs(planned_[c] - loop_->inside.centre[c]) / loop_->inside.spread[c], 0) &&
           !std::isnan(planned_[c]);
  });
}

void State::take_planned() {
  for (const Index c : loop_->roles.fed_back) latest_[c] = planned_[c];
}

void State::write_prediction() {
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

std::span<const double> State::step(std::span<const double> row, Head head) {
  read_drivers(row);
  plan(head);
  choose_from_plan(0);
  write_prediction();
  read(row);
  if (filter_) advance_filter();
  filter_ ? weigh_fed_back() : take_fed_back(is_plan_sound());
  return prediction_;
}

void State::observe(std::span<const double> row, std::optional<Head> head) {
  read(row);
  if (filter_) {
    advance_filter();
    weigh_fed_back();
    return;
  }
  const bool is_predicted = head && !all_finite(row_);
  if (is_predicted) {
    plan(*head);
    choose_from_plan(0);
  } else {
    drive();
  }
  take_fed_back(is_predicted && is_plan_sound());
}

void State::observe(ConstView rows, std::optional<Head> head) {
  in_pieces(rows.rows, steps_per_checkpoint(*loop_->network), [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t) observe(rows.row(t), head);
  });
}

std::span<const double> State::predict(Head head, std::span<const double> drivers) {
  give_drivers(drivers);
  // Drivers come a step at a time, so with them the network keeps up.
  const bool keeps_up = !loop_->roles.drivers.empty();
  if (keeps_up && used_ == plan_.rows()) used_ = 0;
  if (keeps_up && used_ > 0) drive();
  if (used_ == plan_.rows()) {
    // The network reads a plan only once it is used up, so a short forecast never needs this.
    for (Index step = 0; used_ > 1 && step < used_; ++step) {
      if (step > 0) drive();
      choose_from_plan(step);
      take_planned();
    }
    used_ = 0;
  }
  if (used_ == 0) plan(head);
  choose_from_plan(used_++);
  write_prediction();
  take_planned();
  advance_stages();
  return prediction_;
}

std::span<const double> State::expect(Head head, std::span<const double> drivers,
                                      Index step_of_plan) {
  give_drivers(drivers);
  step_of_plan == 0 ? plan(head) : drive();
  choose_from_plan(step_of_plan);
  write_prediction();
  return prediction_;
}

std::span<const double> State::miss_by(std::span<const double> errors) {
  measure_with(errors);
  take_planned();
  advance_stages();
  return prediction_;
}

std::span<const double> State::measure_with(std::span<const double> errors) {
  for (size_t o = 0; const Index c : loop_->roles.outputs) planned_[c] += errors[o++];
  write_prediction();
  return prediction_;
}

void State::write_errors(std::span<double> errors) const {
  for (size_t o = 0; const Index c : loop_->roles.outputs) errors[o++] = row_[c] - planned_[c];
}

}  // namespace millpond::forecasting
