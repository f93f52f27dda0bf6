#pragma once

#include "tasks/forecasting/roles.hpp"
#include "tasks/forecasting/transform.hpp"

namespace millpond::forecasting {

/// All of a closed loop but its readout, which searches vary while the rest stands.
struct Loop {
  Roles roles;
  Transform transform;
  NetworkPtr network;
};

/// Where a loop stands in a series.
struct Position {
  Vector state;
  /// The newest row, in the model's units and with its gaps filled. The network has not read it
  /// yet.
  Vector latest;
};

/// Moves a loop along a series, by the rows given or by its own predictions. A copy carries on by
/// itself. The loop must outlive it. No step allocates.
class Runner {
 public:
  /// Stands at the first row of `series`.
  Runner(const Loop& loop, ConstView series);
  Runner(const Loop& loop, const Position& position);

  /// Steps to `row`, writing the features that should predict it, and its outputs in the model's
  /// units. These are NaN if this row or the one before has a gap. Gaps take the last value.
  void train_on(std::span<const double> row, std::span<double> features, std::span<double> targets);
  /// Adds noise to the inputs of `train_on` from now on.
  void add_noise(double deviation, Random random);

  /// Steps to `row`. Gaps take the readout's prediction, or the last value if there is no readout.
  void observe(std::span<const double> row, const Readout* readout);
  void observe(ConstView rows, const Readout* readout);

  /// Steps to the predicted row, and returns its outputs in the data's units until the next call.
  std::span<const double> predict(const Readout& readout, std::span<const double> drivers = {});
  /// The largest distance of that prediction from the training mean, in training deviations.
  /// Infinite if it is not finite.
  double excursion() const;
  bool has_blown_up() const { return excursion() > 1e6; }

  /// The root mean square of that prediction's error / training deviation, over the outputs that
  /// `row` has. Infinite if it is not finite.
  double normalised_error(std::span<const double> row) const;

  Position position() const { return {stream_.state(), latest_}; }
  std::span<const double> features() const { return features_; }

 private:
  void take_drivers(std::span<const double> row);
  void drive(std::span<double> features);
  void read_out(const Readout& readout);
  bool has_gap(std::span<const double> row) const;
  void take_fed_back(std::span<const double> row);

  const Loop* loop_;
  Stream stream_;
  Vector latest_;
  bool latest_had_gap_ = false;
  Vector input_;
  Vector features_;
  Vector scaled_prediction_;
  Vector prediction_;
  double noise_ = 0;
  std::optional<Random> random_;
};

}  // namespace millpond::forecasting
