#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "tasks/panel/model.hpp"

namespace millpond {
namespace {

/// Fills one series' rows of the result.
SeriesStatus forecast_series(const panel::Model& model, const Panel& given, Index series,
                             ConstView drivers, Index first_row, PanelForecast& result) {
  SeriesStatus status = SeriesStatus::ok;
  for (Index o = 0; o < result.rows.cols(); ++o) {
    const panel::Track track = model.common.track(given, series, o);
    const Vector weights = weights_for(track, model.methods, model.weights);
    std::vector<Vector> forecasts;
    for (size_t m = 0; m < weights.size(); ++m)
      forecasts.push_back(weights[m] > 0 ? model.methods[m].forecast(track, result.steps)
                                         : Vector());
    const bool has_failed =
        std::ranges::all_of(forecasts, &Vector::empty) && track.status != SeriesStatus::too_short;
    status = std::max({status, track.status, has_failed ? SeriesStatus::failed : SeriesStatus::ok});
    const panel::Blend mean = blend(forecasts, weights, track, result.steps);
    for (Index t = 0, row = first_row; t < result.steps; ++t, ++row) {
      const double effect = track.effect_of(drivers.row(row));
      result.rows(row, o) = std::max(mean.values[t] + effect, track.floor);
      result.scales(row, o) = mean.scales[t] * track.swell(mean.values[t], effect) *
                              std::pow(t + 1 + track.unseen, model.widths.growth);
      result.floors(row, o) = track.floor;
    }
  }
  return status;
}

}  // namespace

PanelForecaster::PanelForecaster(std::shared_ptr<const panel::Model> model,
                                 std::shared_ptr<const Panel> training)
    : model_(std::move(model)), training_(std::move(training)) {}

PanelForecast PanelForecaster::forecast(Index steps, const PanelFrom& from) const {
  const Panel& given = from.history != nullptr ? *from.history : *training_;
  const forecasting::Roles& roles = model_->common.roles();
  Range::count(0, limits::steps).check("steps", steps);
  Range::count(0, given.size()).check("first", from.first);
  const Index count =
      std::clamp<Index>(from.count.value_or(given.size()), 0, given.size() - from.first);
  require(given.size() == 0 || given.channels() == roles.columns, "history must have ",
          roles.columns, " columns, got ", given.channels());
  require(from.drivers.has_value() == !roles.drivers.empty(),
          from.drivers ? "drivers were given, but the model was fitted with none"
                       : "the forecast needs the future values of its drivers");
  const ConstView drivers = from.drivers.value_or(ConstView{nullptr, count * steps, 0});
  require_shape("drivers", drivers, count * steps, std::ssize(roles.drivers));
  if (from.drivers) require_finite("drivers", drivers);

  const Matrix blank(count * steps, std::ssize(roles.outputs));
  PanelForecast result{steps, blank, std::vector<SeriesStatus>(count), blank, blank};
  parallel_for(count, [&](Index i) {
    result.statuses[i] =
        forecast_series(*model_, given, from.first + i, drivers, i * steps, result);
  });
  return result;
}

const std::vector<Index>& PanelForecaster::drivers() const {
  return model_->common.roles().drivers;
}

bool PanelForecaster::has_intervals() const { return !model_->widths.multiples.empty(); }

Interval PanelForecaster::interval(const PanelForecast& forecast, double level) const {
  require(has_intervals(),
          "the model has no intervals, since its series have too few rows to test them on, or "
          "never change");
  require_shape("the scales", forecast.scales, forecast.rows.rows(), forecast.rows.cols());
  require_shape("the floors", forecast.floors, forecast.rows.rows(), forecast.rows.cols());
  const double multiple = model_->widths.multiple(level);
  Interval interval{forecast.rows, forecast.rows};
  for (Index i = 0; i < forecast.rows.size(); ++i) {
    const double value = forecast.rows.data()[i], width = multiple * forecast.scales.data()[i];
    interval.lower.data()[i] = std::max(value - width, std::min(forecast.floors.data()[i], value));
    interval.upper.data()[i] = value + width;
  }
  return interval;
}

std::vector<SeriesStatus> PanelForecaster::statuses() const {
  std::vector<SeriesStatus> statuses(training_->size());
  parallel_for(training_->size(), [&](Index series) {
    for (Index o = 0; o < std::ssize(model_->common.roles().outputs); ++o)
      statuses[series] =
          std::max(statuses[series], model_->common.track(*training_, series, o).status);
  });
  return statuses;
}

Value PanelForecaster::store() const {
  return {{"common", model_->common.store()},
          {"methods", list_of(model_->methods, &panel::Method::store)},
          {"weights", model_->weights},
          {"growth", model_->widths.growth},
          {"multiples", model_->widths.multiples},
          {"training", training_->store()}};
}

PanelForecaster PanelForecaster::restore(const Value& stored) {
  panel::Model model{panel::Common::restore(stored["common"]),
                     {},
                     stored["weights"].numbers(),
                     {stored["growth"].number(), stored["multiples"].numbers()}};
  for (const Value& method : stored["methods"].list())
    model.methods.push_back(panel::Method::restore(method));
  auto training = std::make_shared<const Panel>(Panel::restore(stored["training"]));
  const Vector& multiples = model.widths.multiples;
  require(model.weights.size() == model.methods.size() && all_finite(model.weights) &&
              (multiples.empty() || std::ssize(multiples) == panel::Widths::levels + 1) &&
              training->channels() == model.common.roles().columns,
          "the parts of the panel forecaster do not fit together");
  return {std::make_shared<const panel::Model>(std::move(model)), std::move(training)};
}

}  // namespace millpond
