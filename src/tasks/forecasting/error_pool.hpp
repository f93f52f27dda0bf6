#pragma once

#include "tasks/forecasting/state.hpp"

namespace millpond::forecasting {

struct Model;

/// What sample paths are drawn from: a model's latest errors, in its own units. They are one step
/// ahead or, for a Window, runs over its whole plan.
class ErrorPool {
 public:
  /// An empty one.
  explicit ErrorPool(Index outputs = 0) : errors_(0, outputs), laws_(outputs, 2) {}
  /// Of the end of the model's training series. They are centred.
  ErrorPool(const Model& model, ConstView series);

  Index size() const { return errors_.rows() / steps_; }
  /// In each run.
  Index steps() const { return steps_; }
  Index outputs() const { return errors_.cols(); }
  /// Error `index`, as large as it would have been where the model expected `level`.
  double error(Index index, Index step, Index output, double level) const {
    return errors_(index * steps_ + step, output) * size_at(output, level);
  }
  /// Errors go as the level to this power, where that is positive and they clearly do.
  double exponent(Index output) const { return laws_(output, 0); }

  Value store() const { return {{"errors", errors_}, {"laws", laws_}, {"steps", steps_}}; }
  static ErrorPool restore(const Value& stored);

 private:
  double size_at(Index output, double level) const;
  void find_law(Index output, const Vector& levels, double power);

  void collect_runs(const Model& model, ConstView series);

  Index steps_ = 1;
  Matrix errors_;
  Matrix laws_;  // for each output: the exponent, and the least level that it holds for
};

}  // namespace millpond::forecasting
