#pragma once

#include <functional>
#include <optional>
#include <span>

#include "millpond/base/boxed.hpp"
#include "millpond/base/random.hpp"
#include "millpond/tasks/calibration.hpp"

namespace millpond {

namespace forecasting {
class Average;
}

/// An imperfect model. Given a row of the series, it writes the next one's values for the columns
/// that are read and forecast. Several threads may call it at once.
using Physics = std::function<void(std::span<const double> row, std::span<double> next)>;

/// A fitted Forecaster's place in one series, from `Forecaster::stream`. No call costs more for
/// what it has seen, and rows give the same bits however they are divided among calls. A copy
/// carries on by itself, and shares the weights.
class ForecastStream {
 public:
  ForecastStream(forecasting::Average average, std::optional<Calibration> calibration);

  /// Takes an observed row with the training columns, in which NaN is a gap, without allocating.
  /// Returns what it had expected of all but the drivers, until the next call: NaN if that blew up.
  std::span<const double> step(std::span<const double> row);
  /// A step for each row. Throws at a bad one before any step.
  Matrix run(ConstView rows);
  /// The same with no result, which is quicker.
  void observe(ConstView rows);

  /// Row 0 is the step after the last row taken; the stream stays where it is. `drivers` has those
  /// columns, with a row for each step. Throws Diverged if the forecast blows up.
  Matrix forecast(Index steps, std::optional<ConstView> drivers = {}) const;

  /// Futures that the model thinks likely. Each row is one, with its steps end to end. Their spread
  /// is calibrated if it has intervals; otherwise it is that of its errors in training.
  Matrix sample(Index steps, Index paths = 500, std::optional<ConstView> drivers = {},
                Seed seed = 0) const;
  /// Should hold `level` of what follows, around a forecast from here. It comes from such paths.
  /// Without `drivers`, they are taken to stay as they are.
  Interval interval(ConstView forecast, double level = 0.9,
                    std::optional<ConstView> drivers = {}) const;
  bool has_intervals() const { return calibration_.has_value(); }
  /// As `Forecaster::with_physics`.
  ForecastStream with_physics(const Physics& physics) const;
  /// For the library's own use.
  const forecasting::Average& average() const { return *average_; }

  /// For each output, the rows since its last value that was neither a gap nor taken for an
  /// outlier.
  const Vector& unseen() const;

  /// The number of training columns, and those that are forecast.
  Index channels() const;
  const std::vector<Index>& outputs() const;
  /// Those that it never reads, which may be NaN.
  const std::vector<Index>& inferred() const;

  static constexpr std::string_view kind = "forecast stream";
  Value store() const;
  static ForecastStream restore(const Value& stored);

 private:
  void require_rows(ConstView rows) const;

  Boxed<forecasting::Average> average_;
  std::optional<Calibration> calibration_;
};

}  // namespace millpond
