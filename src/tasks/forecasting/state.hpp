#pragma once

#include "tasks/forecasting/head.hpp"
#include "tasks/forecasting/loop.hpp"
#include "tasks/forecasting/runaway.hpp"

namespace millpond::forecasting {

/// One series' place in a loop, moved by the rows given or by its own predictions. A copy carries
/// on by itself. The loop must outlive it. Only `train_on` allocates.
class State {
 public:
  /// All that it holds between observed rows.
  struct Position {
    Vector reservoir;
    /// The newest row, in the model's units and with its gaps filled. The network has not read it.
    Vector latest;
    /// The stages', ready for the next row.
    Vector memory;
    /// For each output, the rows since it was last seen. Empty means none.
    Vector unseen = {};
    /// A filter's doubt about the first two. Empty means that it knows nothing.
    Matrix covariance = {};
    double strikes = 0;
  };

  /// Stands at the first row of `series`.
  State(const Loop& loop, ConstView series);
  State(const Loop& loop, const Position& position);
  Position position() const {
    return {stream_.state(),
            latest_,
            memory_,
            unseen_,
            filter_ ? filter_->covariance : Matrix(),
            filter_ ? filter_->strikes : 0};
  }
  bool has_met_a_gap() const { return has_met_a_gap_; }
  const Vector& unseen() const { return unseen_; }
  /// The least that an output can be.
  double floor(Index output) const;

  /// Steps to each row, writing the features that should predict it, and its outputs in the model's
  /// units. These are NaN if that row or the one before has a gap. Gaps take the last value.
  void train_on(ConstView rows, View features, View targets);
  /// Adds noise to the inputs of `train_on` from now on.
  void add_noise(double deviation, Random random) { noise_ = {deviation, random}; }

  /// Steps to `row`, and returns what had been expected of its outputs, until the next call.
  std::span<const double> step(std::span<const double> row, Head head);
  /// The same with no result. Gaps take the prediction, or the last value if there is no head.
  void observe(std::span<const double> row, std::optional<Head> head);
  void observe(ConstView rows, std::optional<Head> head);

  /// Steps to the predicted row, and returns its outputs until the next call. With direct steps,
  /// the network lags behind from then on, so only `predict` may move it again.
  std::span<const double> predict(Head head, std::span<const double> drivers = {});
  /// Two halves of a step: to a row of the plan, which step 0 makes afresh, and then off it by
  /// these errors in the model's units. Each returns the outputs, until the next call.
  std::span<const double> expect(Head head, std::span<const double> drivers, Index step_of_plan);
  std::span<const double> miss_by(std::span<const double> errors);
  /// The outputs again, as an instrument with these errors would read them.
  std::span<const double> measure_with(std::span<const double> errors);
  /// Moves to a point drawn from a filter's belief, as `Filter::draw`.
  void scatter(Random& random, double gain);
  /// Those of the last `step`, which are NaN at a gap.
  void write_errors(std::span<double> errors) const;
  /// Of the last prediction.
  double excursion() const { return forecasting::excursion(prediction_, loop_->outputs); }
  std::span<const double> features() const { return features_; }

 private:
  /// Puts the row, in the model's units, in `row_`, and takes its drivers. True if one is missing.
  bool read(std::span<const double> row);
  /// The same for a row that has not been observed yet, of which only the drivers count.
  void read_drivers(std::span<const double> row);
  void give_drivers(std::span<const double> drivers);
  bool take(const std::vector<Index>& columns);
  /// Takes the rest of that row, and moves the stages on.
  void take_fed_back(bool gaps_are_predicted);
  /// In place of that, after the filter has been moved to the row.
  void weigh_fed_back();
  void advance_filter();
  void take_filtered();
  void advance_stages();
  void write_input(std::span<double> input);
  void drive();
  void plan(Head head);
  void choose_from_plan(Index step);
  void write_prediction();
  /// Whether what is planned may stand in for a gap.
  bool is_plan_sound() const;
  void take_planned();

  const Loop* loop_;
  Stream stream_;
  Vector latest_;
  Vector memory_;
  Vector unseen_;
  std::optional<Filter> filter_;
  bool latest_had_gap_ = false;
  bool has_met_a_gap_ = false;
  std::optional<std::pair<double, Random>> noise_;

  /// The rows last read out, of which `predict` has used so many.
  Matrix plan_;
  Index used_ = 0;
  // Room to work in. The first three have every column.
  Vector row_, planned_, spare_, input_, features_, prediction_, room_;
};

}  // namespace millpond::forecasting
