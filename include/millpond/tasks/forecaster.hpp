#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "millpond/base/fields.hpp"
#include "millpond/base/random.hpp"
#include "millpond/parts/readout.hpp"
#include "millpond/parts/reservoir.hpp"
#include "millpond/parts/seasons.hpp"
#include "millpond/tasks/calibration.hpp"
#include "millpond/tasks/description.hpp"
#include "millpond/tasks/forecast_stream.hpp"

namespace millpond {

namespace forecasting {
struct ErrorTable;
}

/// What is followed by exponential smoothing, and so kept from the reservoir.
enum class Trend {
  none,
  level,       ///< A wandering mean.
  drift,       ///< That, and the average slope.
  damped,      ///< That, and a wandering slope that fades in forecasts.
  linear,      ///< That, and a wandering slope that lasts.
  last,        ///< Just the last value or, with a period, the value a period before.
  saturating,  ///< A wandering mean whose slope follows from its height, as in logistic growth.
};

struct ForecasterOptions {
  /// Empty chooses the ridge whose closed-loop forecasts hold longest on the last fifth of the
  /// training data, then fits all of it.
  std::optional<double> ridge = {};
  /// Steps at the start of each series that drive the reservoir but stay out of the fit. Empty
  /// takes a tenth of the series, up to 200.
  std::optional<Index> warmup = {};
  /// The deviation of Gaussian noise added to the scaled inputs during training. Empty is 0 if the
  /// ridge is given, and is otherwise chosen with it.
  std::optional<double> noise = {};
  /// Give each column mean 0 and deviation 1 inside the model.
  bool standardise = true;
  /// Let the readout see the inputs, and the squares of the reservoir's features, as well.
  bool include_inputs = false;
  bool include_squares = false;
  bool intercept = true;
  Solver solver = Solver::stable;
  /// Of the training noise.
  Seed seed = 0;
  /// The readout predicts so many rows at once, and only then are they fed back. On a noisy series
  /// that keeps one step's errors out of the next. An example needs all of those rows without gaps.
  /// It cannot be more than 1 with local reservoirs.
  Index direct_steps = 1;
  /// Take the rows as noisy measurements. A Kalman filter weighs each against what was expected,
  /// and the readout is learned through that filter, which leaves `ridge`, `noise` and `warmup`
  /// with no part. It needs a reservoir with a small state, such as an Embedding.
  bool filter = false;
  /// The reservoir and the readout also see what this predicts (Pathak and others, 2018). A file
  /// cannot hold it: give it to the loaded model with `with_physics`.
  Physics physics = {};
  /// After so many steps, a forecast goes on with stretches of the training rows.
  std::optional<Index> replay_after = {};

  // Fed-back columns are transformed in this order, and forecasts are transformed back.
  /// Between 0, for logarithms, and 1. Less than 1 steadies a variance that grows with the level.
  double power = 1;
  Trend trend = Trend::none;
  Periods period = 1;
  /// Hold what the readout predicts to within a quarter of its training range beyond that range.
  /// A forecast then cannot blow up, and only `trend` can take it far from the data.
  bool confine = false;
  /// Take isolated outliers and closures as gaps, follow a new level, and keep a column that has
  /// never been negative from being forecast so.
  bool robust = true;
  /// Standardise each series, and each history, by its own values. Empty does so if the series to
  /// fit differ in size and it helps.
  std::optional<bool> scale_each = {};

  /// Columns whose future is known. They are read at the step being forecast, and not forecast.
  std::vector<Index> drivers = {};
  /// With so many random units, the drivers' effect may bend, lag, and vary over the seasons. It is
  /// then taken off first, and with no `trend` the seasons are not smoothed as well.
  Index driver_units = 0;
  /// Columns that are forecast but never read, so they may be absent from a history.
  std::vector<Index> inferred = {};
  /// Take NaN as a missing value: the state advances, and the row stays out of the fit.
  bool fill_gaps = false;
};
void list_fields(ForecasterOptions& options, Fields& fields);

struct ForecastFrom {
  /// The series to continue, with the training columns. Empty continues the training series.
  std::optional<ConstView> history = {};
  /// The driver columns, with a row for each step of the forecast.
  std::optional<ConstView> drivers = {};
};

/// Learns to predict the next row of a series, and forecasts by feeding its predictions back.
/// Threads may share a fitted model. Copies are cheap and independent.
class Forecaster {
 public:
  explicit Forecaster(const Reservoir& reservoir, const ForecasterOptions& options = {});

  /// A model whose forecast is the mean of theirs, less the `trimmed` highest and lowest of each
  /// value. Each runs its own loop. They must give their columns the same roles, and all be fitted
  /// or all not.
  static Forecaster average(std::span<const Forecaster> models, Index trimmed = 0);

  Forecaster& fit(ConstView series);
  /// Several series of one process. The last is the one that `forecast` continues.
  Forecaster& fit(std::span<const ConstView> series);

  /// Stands at the end of `history`, which has the training columns, or of the training series.
  ForecastStream stream(std::optional<ConstView> history = {}) const;
  Matrix forecast(Index steps, const ForecastFrom& from = {}) const {
    return stream(from.history).forecast(steps, from.drivers);
  }

  /// As those of ForecastStream. An interval for a forecast from another history is best given that
  /// history; without it, the one from the end of training is moved to the forecast.
  Matrix sample(Index steps, Index paths = 500, const ForecastFrom& from = {},
                Seed seed = 0) const {
    return stream(from.history).sample(steps, paths, from.drivers, seed);
  }
  Interval interval(ConstView forecast, double level = 0.9, const ForecastFrom& from = {}) const;
  /// A copy that can give prediction intervals; `calibrate` makes the argument. Fitting keeps it.
  Forecaster with_intervals(std::optional<Calibration> calibration) const;
  const std::optional<Calibration>& calibration() const { return calibration_; }
  bool has_intervals() const { return calibration_.has_value(); }

  /// A copy, fitted if this is, that calls another function.
  Forecaster with_physics(const Physics& physics) const;

  /// The series, which has the training columns, with noise taken out and gaps filled. A model with
  /// no filter learns one from the series first. Drivers and inferred columns stay as they are.
  Matrix smooth(ConstView series) const;

  /// The largest Lyapunov exponents of the closed loop over a free run, per unit of time if rows
  /// are `dt` apart.
  Vector lyapunov_spectrum(Index count = 3, Index steps = 50'000, double dt = 1) const;

  /// The models that it averages; otherwise just itself. The accessors below describe the first.
  std::vector<Forecaster> members() const;

  /// A copy whose members stand for the plain method of this name. They draw no sample paths, and
  /// `with` changes only the roles of their columns.
  Forecaster as_baseline(std::string_view name) const;
  /// That name, or empty.
  const std::string& baseline() const { return members_.front().baseline; }

  /// An unfitted copy with some options changed, as `Description::with`.
  Forecaster with(const Value& changes, std::span<const std::string_view> other_names = {}) const;
  Value settings() const { return members_.front().settings(); }

  bool is_fitted() const { return end_ != nullptr; }
  const ReservoirPtr& reservoir() const { return members_.front().reservoir; }
  const ForecasterOptions& options() const { return members_.front().options; }
  /// It maps the features to the next `direct_steps` rows, end to end, in the model's scaled units.
  /// A Window has no such single map, and throws.
  const Readout& readout() const;
  /// The number of training columns.
  Index channels() const;

  static constexpr std::string_view kind = "forecaster";
  Value store() const;
  static Forecaster restore(const Value& stored);

 private:
  Forecaster() = default;
  const forecasting::Average& end() const;

  struct Described : Description<ForecasterOptions> {
    std::string baseline = {};
  };
  std::vector<Described> members_;
  Index trimmed_ = 0;
  std::shared_ptr<const forecasting::Average>
      end_;  // the models, at the end of the training series
  std::optional<Calibration> calibration_;
  std::shared_ptr<const forecasting::ErrorTable> error_table_;
};

}  // namespace millpond
