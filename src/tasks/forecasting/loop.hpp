#pragma once

#include "tasks/forecasting/roles.hpp"
#include "tasks/forecasting/transform.hpp"

namespace millpond::forecasting {

/// All of a closed loop but its readout, which searches vary while the rest stands.
struct Loop {
  Roles roles;
  Transform transform;
  NetworkPtr network;
  Index direct_steps = 1;

  /// How many groups of features and outputs share one readout.
  Index groups() const { return roles.is_closed() ? network->sizes().groups : 1; }
  /// How many values are read out at once, over all groups.
  Index predicted_values() const { return direct_steps * std::ssize(roles.outputs); }
};

/// Where a loop stands in a series.
struct Position {
  Vector state;
  /// The newest row, in the model's units and with its gaps filled. The network has not read it
  /// yet.
  Vector latest;
  /// The transform's, ready for the next row.
  Vector memory;
};

/// Moves a loop along a series, by the rows given or by its own predictions. A copy carries on by
/// itself. The loop must outlive it. Only `train_on` allocates.
class Runner {
 public:
  /// Stands at the first row of `series`.
  Runner(const Loop& loop, ConstView series);
  Runner(const Loop& loop, const Position& position);

  void set_state(std::span<const double> state) { stream_.set_state(state); }

  /// Steps to each row, writing the features that should predict it, and its outputs in the model's
  /// units. These are NaN if that row or the one before has a gap. Gaps take the last value.
  void train_on(ConstView rows, View features, View targets);
  /// Adds noise to the inputs of `train_on` from now on.
  void add_noise(double deviation, Random random);

  /// Steps to `row`. Gaps take the readout's prediction, or the last value if there is no readout.
  void observe(std::span<const double> row, const Readout* readout);
  void observe(ConstView rows, const Readout* readout);

  /// Steps to the predicted row, and returns its outputs in the data's units until the next call.
  /// With direct steps, the network lags behind from then on, so only `predict` may move it again.
  std::span<const double> predict(const Readout& readout, std::span<const double> drivers = {});
  /// The largest distance of that prediction from the training mean, in training deviations.
  /// Infinite if it is not finite.
  double excursion() const;
  bool has_blown_up() const { return excursion() > 1e6; }

  /// Of that prediction's error / training deviation, over the outputs that `row` has. Infinite if
  /// it is not finite.
  struct Errors {
    double root_mean_square = 0;
    double mean_absolute = 0;
  };
  Errors errors(std::span<const double> row) const;

  Position position() const { return {stream_.state(), latest_, memory_}; }
  std::span<const double> features() const { return features_; }

 private:
  /// Whether any of the columns was missing.
  bool take(const std::vector<Index>& columns, std::span<const double> row);
  void write_input(std::span<double> input) const;
  void drive();
  void catch_up();
  void predict_from_plan(Index step);
  void take_fed_back(std::span<const double> row, bool gaps_are_predicted);

  const Loop* loop_;
  Stream stream_;
  Vector latest_;
  Vector memory_;
  bool latest_had_gap_ = false;
  Vector input_;
  Vector features_;
  /// The rows last read out, of which `predict` has used so many.
  Matrix plan_;
  Index used_ = 0;
  Vector scaled_prediction_;
  Vector prediction_;
  double noise_ = 0;
  std::optional<Random> random_;
};

}  // namespace millpond::forecasting
