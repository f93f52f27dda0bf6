#include "millpond/tasks/forecast_stream.hpp"

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "parts/stepping.hpp"
#include "tasks/forecasting/paths.hpp"

namespace millpond {

using forecasting::Average;

void list_fields(Calibration& calibration, Fields& fields) {
  fields("gain", calibration.gain, Range::at_least(0));
  fields("scatter", calibration.scatter, {0, 10});
  fields("stretch", calibration.stretch, Range::at_least(0));
  fields("tilt", calibration.tilt, {-10, 10});
  fields("steps", calibration.steps, Range::count(1, limits::steps));
}

ForecastStream::ForecastStream(Average average, std::optional<Calibration> calibration)
    : average_(std::move(average)), calibration_(calibration) {}

ForecastStream ForecastStream::with_physics(const Physics& physics) const {
  return {average_->with_physics(physics), calibration_};
}

Index ForecastStream::channels() const { return average_->first().loop.roles.columns; }
const std::vector<Index>& ForecastStream::outputs() const {
  return average_->first().loop.roles.outputs;
}

const std::vector<Index>& ForecastStream::inferred() const {
  return average_->first().options.inferred;
}

const Vector& ForecastStream::unseen() const { return average_->members().front().state.unseen(); }

void ForecastStream::require_rows(ConstView rows) const {
  require_channels("rows", rows, channels());
  require_finite("rows", rows, Gaps::allowed);
}

std::span<const double> ForecastStream::step(std::span<const double> row) {
  require_rows(as_row(row));
  average_->keep_readers_of(as_row(row));
  return average_->step(row);
}

Matrix ForecastStream::run(ConstView rows) {
  require_rows(rows);
  Average(*average_).keep_readers_of(rows);  // only to throw: each member stays until its own row
  Matrix expected = Matrix::uninitialised(rows.rows, std::ssize(outputs()));
  in_pieces(rows.rows, steps_per_checkpoint(*average_->first().loop.network),
            [&](Index first, Index count) {
              for (Index t = first; t < first + count; ++t)
                std::ranges::copy(step(rows.row(t)), expected.row(t).begin());
            });
  return expected;
}

void ForecastStream::observe(ConstView rows) {
  require_rows(rows);
  average_->keep_readers_of(rows);
  average_->observe(rows);
}

Matrix ForecastStream::forecast(Index steps, std::optional<ConstView> drivers) const {
  const forecasting::Loop& loop = average_->first().loop;
  Range::count(0, limits::steps).check("steps", steps);
  require(!drivers || !loop.roles.drivers.empty(),
          "drivers were given, but the model was fitted with none");
  require(drivers || loop.roles.drivers.empty(),
          "the loop cannot close without the future values of its drivers");
  const ConstView known = drivers.value_or(ConstView{nullptr, steps, 0});
  require_shape("drivers", known, steps, std::ssize(loop.roles.drivers));
  if (drivers) require_finite("drivers", known);

  Matrix rows = Matrix::uninitialised(steps, std::ssize(outputs()));
  Average ahead = *average_;
  const auto run = [&](Index start, Index end) {
    in_pieces(end - start, steps_per_checkpoint(*loop.network), [&](Index first, Index count) {
      for (Index t = start + first; t < start + first + count; ++t) {
        std::ranges::copy(ahead.predict(known.row(t)), rows.row(t).begin());
        if (std::isnan(rows(t, 0))) throw Diverged(Matrix(rows.slice_rows(0, t)));
      }
    });
  };
  const forecasting::Model& model = average_->first();
  const Index own =
      model.replay ? std::min(steps, model.options.replay_after.value_or(steps)) : steps;
  run(0, own);
  if (own < steps && !model.replay->carry_on(rows, own)) run(own, steps);
  return rows;
}

Matrix ForecastStream::sample(Index steps, Index paths, std::optional<ConstView> drivers,
                              Seed seed) const {
  Range::count(1, limits::steps).check("paths", paths);
  Range::at_least(0).check("seed", seed);
  return sample_paths(*average_, calibration_.value_or(Calibration()),
                      {forecast(steps, drivers), drivers.value_or(ConstView()), paths, seed});
}

Interval ForecastStream::interval(ConstView forecast, double level,
                                  std::optional<ConstView> drivers) const {
  require(has_intervals(),
          "the model has no intervals; they come from tune or from calibrating on a backtest, if "
          "the series has enough rows to test them on");
  Range::above(0, 0.995).check("level", level);
  require_channels("forecast", forecast, std::ssize(outputs()));
  require_finite("forecast", forecast);
  if (drivers) {
    require_shape("drivers", *drivers, forecast.rows,
                  std::ssize(average_->first().loop.roles.drivers));
    require_finite("drivers", *drivers);
  }
  return interval_of_paths(*average_, *calibration_, forecast, drivers.value_or(ConstView()),
                           level);
}

Value ForecastStream::store() const {
  return average_->store().with(
      {{"calibration", calibration_ ? write_options(*calibration_) : Value()}});
}

ForecastStream ForecastStream::restore(const Value& stored) {
  const Value& calibration = stored["calibration"];
  return {Average::restore(stored), calibration.is_none()
                                        ? std::nullopt
                                        : std::optional(read_options<Calibration>(calibration))};
}

}  // namespace millpond
