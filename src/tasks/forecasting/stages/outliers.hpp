#pragma once

#include "tasks/forecasting/stages/stage.hpp"

namespace millpond::forecasting {

/// Turns a value into a gap if it jumps much further than its column did in training. It looks only
/// backward, so it cannot tell an outlier from a new level at once: the third such value in a row
/// is believed, if they agree. Zeros, which are what a closure leaves, must last longer, and a
/// return from them is believed at once.
class Outliers final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) { return options.robust; }

  Outliers(const StageContext& context, std::span<const ConstView> series);
  Outliers(const StageContext& context, const Value& stored);
  Value store() const override { return limits_; }

  Index memory_size() const override { return roles_.columns * each_; }
  bool is_idle_in_training() const override { return is_idle_; }
  void start(ConstView opening, std::span<double> memory) const override;
  void notice(Row row, std::span<double> memory) const override;

 private:
  explicit Outliers(const StageContext& context);
  bool is_doubted(Index column, double value, bool is_driven, std::span<double> memory) const;

  Roles roles_;
  Index period_;  // 0 if there is no whole season
  Index each_;    // the size of a column's memory
  /// For each column: the furthest that it may step; the furthest that a step may differ from that
  /// of a season before; the size above which both grow with it; the rows that a closure may last;
  /// and the least value from which a zero is one. A driver has only the step that may explain any
  /// jump.
  Matrix limits_;
  bool is_idle_ = false;
};

/// The series with gaps for what that stage doubts, but for the first rows of a new level.
std::vector<Matrix> without_outliers(std::span<const ConstView> series,
                                     const ForecasterOptions& options);

}  // namespace millpond::forecasting
