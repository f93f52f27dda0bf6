#include "millpond/parts/reservoir.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "parts/stepping.hpp"

namespace millpond {

NetworkPtr Reservoir::build(Index inputs, const TrainingInputs& training) const {
  Range::count(1, limits::channels).check("the number of input channels", inputs);
  return build_network(inputs, training);
}

void Reservoir::require_room(Index rows) const {
  require_memory(real(rows) * real(read_units()), "this job on ", read_units(), " units");
}

ReservoirPtr Reservoir::with(const Value& changes) const {
  return make_reservoir(settings().with(changes));
}

std::vector<std::string> Reservoir::option_names() const {
  const Value options = settings().without("kind");
  std::vector<std::string> names;
  for (const auto& entry : options.map()) names.push_back(entry.first);
  return names;
}

std::vector<Value> Reservoir::first_guesses(Duty, Index) const {
  return {settings().without("kind")};
}

Matrix Reservoir::run(ConstView inputs, std::span<const double> state) const {
  require_room(inputs.rows);
  Stream stream(build(inputs.cols));
  if (!state.empty()) stream.set_state(state);
  return stream.run(inputs);
}

Stream::Stream(NetworkPtr network)
    : network_(std::move(network)),
      state_(network_->sizes().state),
      scratch_(1, network_->sizes().scratch),
      features_(network_->sizes().features) {
  network_->start(state_);
}

std::span<const double> Stream::step(std::span<const double> input) {
  require_channels("input", as_row(input), network_->sizes().inputs);
  require_finite("input", as_row(input));
  network_->check_inputs(as_row(input));
  advance(as_row(input), as_row(features_));
  return features_;
}

Matrix Stream::run(ConstView inputs) {
  require_channels("inputs", inputs, network_->sizes().inputs);
  require_finite("inputs", inputs);
  network_->check_inputs(inputs);
  Matrix features = Matrix::uninitialised(inputs.rows, std::ssize(features_));
  in_pieces(inputs.rows, steps_per_checkpoint(*network_), [&](Index first, Index count) {
    advance(inputs.slice_rows(first, count), features.slice_rows(first, count));
  });
  return features;
}

void Stream::set_state(std::span<const double> state) {
  require(state.size() == state_.size(), "state must hold ", state_.size(), " numbers, got ",
          state.size());
  require_finite("state", as_row(state));
  std::ranges::copy(state, state_.begin());
}

void Stream::reset() {
  std::ranges::fill(state_, 0.0);
  network_->start(state_);
}

Value Stream::store() const { return {{"network", network_->store()}, {"state", state_}}; }

Stream Stream::restore(const Value& stored) {
  Stream stream(restore_network(stored["network"]));
  stream.set_state(stored["state"].numbers());
  return stream;
}

}  // namespace millpond
