#include "tasks/forecasting/loop.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "parts/pacing.hpp"

namespace millpond::forecasting {

Runner::Runner(const Loop& loop, const Position& position)
    : loop_(&loop),
      stream_(loop.network),
      latest_(position.latest),
      input_(loop.roles.inputs()),
      features_(loop.network->sizes().features),
      scaled_prediction_(loop.roles.outputs.size()),
      prediction_(loop.roles.outputs.size()) {
  if (!position.state.empty()) stream_.set_state(position.state);
}

Runner::Runner(const Loop& loop, ConstView series)
    : Runner(loop, Position{{}, Vector(loop.roles.columns)}) {
  take_drivers(series.row(0));
  take_fed_back(series.row(0));
}

void Runner::add_noise(double deviation, Random random) {
  noise_ = deviation;
  random_ = random;
}

bool Runner::has_gap(std::span<const double> row) const {
  return std::ranges::any_of(loop_->roles.fed_back, [&](Index c) { return std::isnan(row[c]); });
}

void Runner::take_drivers(std::span<const double> row) {
  for (const Index c : loop_->roles.drivers) {
    if (!std::isnan(row[c])) latest_[c] = loop_->transform.to_model(row[c], c);
  }
}

void Runner::take_fed_back(std::span<const double> row) {
  latest_had_gap_ = has_gap(row);
  for (const Index c : loop_->roles.fed_back) {
    if (!std::isnan(row[c])) latest_[c] = loop_->transform.to_model(row[c], c);
  }
}

void Runner::drive(std::span<double> features) {
  auto next = input_.begin();
  for (const Index c : loop_->roles.fed_back) *next++ = latest_[c];
  for (const Index c : loop_->roles.drivers) *next++ = latest_[c];
  if (noise_ > 0) {
    for (double& value : input_) value += noise_ * random_->normal();
  }
  stream_.advance(as_row(input_), as_row(features));
}

void Runner::read_out(const Readout& readout) {
  readout.apply(features_, scaled_prediction_);
  for (size_t o = 0; const Index c : loop_->roles.outputs) {
    prediction_[o] = loop_->transform.to_data(scaled_prediction_[o], c);
    ++o;
  }
}

void Runner::train_on(std::span<const double> row, std::span<double> features,
                      std::span<double> targets) {
  take_drivers(row);
  drive(features);
  for (size_t o = 0; const Index c : loop_->roles.outputs) {
    targets[o++] = loop_->transform.to_model(row[c], c);
  }
  const auto is_missing = [&](Index c) { return std::isnan(row[c]); };
  if (latest_had_gap_ || std::ranges::any_of(loop_->roles.drivers, is_missing))
    targets[0] = not_a_number;
  take_fed_back(row);
}

void Runner::observe(std::span<const double> row, const Readout* readout) {
  take_drivers(row);
  drive(features_);
  if (readout != nullptr && has_gap(row)) {
    constexpr double most_plausible_excursion = 100;
    read_out(*readout);
    for (size_t o = 0; const Index c : loop_->roles.outputs) {
      if (excursion() < most_plausible_excursion) latest_[c] = scaled_prediction_[o++];
    }
  }
  take_fed_back(row);
}

void Runner::observe(ConstView rows, const Readout* readout) {
  in_pieces(rows.rows, steps_per_checkpoint(*loop_->network), [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t) observe(rows.row(t), readout);
  });
}

std::span<const double> Runner::predict(const Readout& readout, std::span<const double> drivers) {
  for (size_t d = 0; const Index c : loop_->roles.drivers) {
    if (!std::isnan(drivers[d])) latest_[c] = loop_->transform.to_model(drivers[d], c);
    ++d;
  }
  drive(features_);
  read_out(readout);
  for (size_t o = 0; const Index c : loop_->roles.outputs) latest_[c] = scaled_prediction_[o++];
  return prediction_;
}

double Runner::normalised_error(std::span<const double> row) const {
  double sum = 0;
  double count = 0;
  for (size_t o = 0; const Index c : loop_->roles.outputs) {
    const double error = (prediction_[o++] - row[c]) / loop_->transform.data().spread[c];
    if (std::isnan(row[c])) continue;
    sum += error * error;
    ++count;
  }
  if (std::isnan(sum)) return infinity;
  return count == 0 ? 0 : std::sqrt(sum / count);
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
