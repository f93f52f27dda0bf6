#include "millpond/tasks/forecaster.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/diagnostics/lyapunov.hpp"
#include "tasks/forecasting/average.hpp"
#include "tasks/forecasting/error_table.hpp"
#include "tasks/forecasting/filter/smoothing.hpp"
#include "tasks/forecasting/stages/driver_response.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond {

using forecasting::Average;
using forecasting::ErrorTable;
using forecasting::Member;

void list_fields(ForecasterOptions& options, Fields& fields) {
  constexpr Index most_direct_steps = 2000;
  fields.automatic("ridge", options.ridge, Range::at_least(0));
  fields.automatic("warmup", options.warmup, Range::count(0, limits::steps));
  fields.automatic("noise", options.noise, Range::at_least(0));
  fields("standardise", options.standardise);
  fields("include_inputs", options.include_inputs);
  fields("include_squares", options.include_squares);
  fields("intercept", options.intercept);
  fields.choice("solver", options.solver, {"stable", "normal"});
  fields("seed", options.seed);
  fields("direct_steps", options.direct_steps, Range::count(1, most_direct_steps));
  fields("filter", options.filter);
  fields.optional("replay_after", options.replay_after, Range::count(1, limits::steps));
  fields("power", options.power, {0, 1});
  fields.choice("trend", options.trend,
                {"none", "level", "drift", "damped", "linear", "last", "saturating"});
  fields("period", options.period);
  fields("confine", options.confine);
  fields("robust", options.robust);
  fields.automatic("scale_each", options.scale_each);
  fields("drivers", options.drivers, Range::at_least(0));
  fields("driver_units", options.driver_units,
         Range::count(0, forecasting::DriverResponse::most_units));
  fields("inferred", options.inferred, Range::at_least(0));
  fields("fill_gaps", options.fill_gaps);
}

Forecaster::Forecaster(const Reservoir& reservoir, const ForecasterOptions& options)
    : members_{{Description<ForecasterOptions>::of(reservoir, options)}} {}

Forecaster Forecaster::average(std::span<const Forecaster> models, Index trimmed) {
  Forecaster averaged;
  std::vector<Member> fitted;
  for (const Forecaster& model : models) {
    require(model.is_fitted() == models[0].is_fitted(),
            "the models to average must all be fitted or all not");
    std::ranges::copy(model.members_, std::back_inserter(averaged.members_));
    if (model.end_) std::ranges::copy(model.end_->members(), std::back_inserter(fitted));
  }
  require(!models.empty(), "an average needs at least one model");
  Range::count(0, (std::ssize(averaged.members_) - 1) / 2).check("trimmed", trimmed);
  averaged.trimmed_ = trimmed;
  if (!fitted.empty()) averaged.end_ = std::make_shared<const Average>(fitted, trimmed);
  return averaged;
}

std::vector<Forecaster> Forecaster::members() const {
  std::vector<Forecaster> models(members_.size(), Forecaster());
  for (size_t i = 0; i < models.size(); ++i) {
    models[i].members_ = {members_[i]};
    if (end_) models[i].end_ = std::make_shared<const Average>(std::vector{end_->members()[i]}, 0);
  }
  return models;
}

Forecaster Forecaster::with(const Value& changes,
                            std::span<const std::string_view> other_names) const {
  Forecaster changed;
  changed.trimmed_ = trimmed_;
  changed.calibration_ = calibration_;
  const Value of_roles =
      entries_among(changes, {"drivers", "inferred", "fill_gaps", "replay_after"});
  // Among other kinds, a window stands apart as a baseline does.
  const auto is_window = [](const Described& member) {
    return dynamic_cast<const Window*>(member.reservoir.get()) != nullptr;
  };
  const bool has_others = std::ranges::any_of(members_, [&](const Described& member) {
    return member.baseline.empty() && !is_window(member);
  });
  for (const Described& member : members_) {
    const bool stands_apart = !member.baseline.empty() || (has_others && is_window(member));
    changed.members_.push_back(
        {member.with(stands_apart ? of_roles : changes, other_names), member.baseline});
  }
  // Other settings would make other errors.
  if (of_roles.map().size() < changes.map().size()) changed.calibration_.reset();
  return changed;
}

Forecaster Forecaster::as_baseline(std::string_view name) const {
  Forecaster named = *this;
  for (Described& member : named.members_) member.baseline = name;
  return named;
}

Forecaster& Forecaster::fit(ConstView series) { return fit(std::span(&series, 1)); }

Forecaster& Forecaster::fit(std::span<const ConstView> series) {
  std::vector<std::optional<Member>> results(members_.size());
  parallel_for(std::ssize(results), [&](Index i) {
    const Described& member = members_[i];
    forecasting::require_trainable(member.options, series);
    results[i] = Member::fit(
        member, series, member.baseline.empty() ? Member::Errors::kept : Member::Errors::dropped);
  });
  std::vector<Member> fitted;
  for (auto& result : results) fitted.push_back(*std::move(result));
  end_ = std::make_shared<const Average>(std::move(fitted), trimmed_);
  error_table_.reset();
  return *this;
}

ForecastStream Forecaster::stream(std::optional<ConstView> history) const {
  const auto of_paths = error_table_ ? std::nullopt : calibration_;
  if (!history) return {end(), of_paths};
  require(history->rows > 0, "history must have at least one row");
  require_channels("history", *history, channels());
  require_finite("history", *history, Gaps::allowed);
  for (Index t = 0; !options().fill_gaps && t < history->rows; ++t) {
    for (Index c = 0; c < history->cols; ++c) {
      require(!std::isnan((*history)(t, c)) || std::ranges::contains(options().inferred, c),
              "history must be finite, but row ", t, ", column ", c, " (counting from 0) is NaN");
    }
  }
  return {end().after(*history), of_paths};
}

Forecaster Forecaster::with_intervals(std::optional<Calibration> calibration) const {
  Forecaster calibrated = *this;
  calibrated.calibration_ = calibration.transform([](const Calibration& c) { return checked(c); });
  return calibrated;
}

Interval Forecaster::interval(ConstView forecast, double level, const ForecastFrom& from) const {
  Range::above(0, 0.995).check("level", level);
  if (error_table_) return error_table_->around(forecast, level);
  return stream(from.history).interval(forecast, level, from.drivers);
}

Forecaster Forecaster::with_physics(const Physics& physics) const {
  Forecaster changed = *this;
  for (Described& member : changed.members_) member.options.physics = physics;
  if (end_) changed.end_ = std::make_shared<const Average>(end_->with_physics(physics));
  return changed;
}

Matrix Forecaster::smooth(ConstView series) const {
  require(series.rows > 0, "series must have at least one row");
  require_channels("series", series, channels());
  require_finite("series", series, Gaps::allowed);
  return forecasting::smoothed(end().first(), series);
}

Vector Forecaster::lyapunov_spectrum(Index count, Index steps, double dt) const {
  const forecasting::Model& model = end().first();
  forecasting::State::Position at = end().members().front().state.position();
  Range::above(0).check("dt", dt);
  require(members_.size() == 1 && options().drivers.empty() && !model.loop.stages.follows() &&
              options().direct_steps == 1 && model.loop.network->sizes().is_smooth,
          "Lyapunov exponents need one reservoir, neither binary nor random, with no drivers, "
          "trend, season or direct steps");
  // A point is the reservoir's state, and then the row that it will read next.
  Vector start = at.reservoir;
  start.insert(start.end(), at.latest.begin(), at.latest.end());
  const auto map = [&](Index step, std::span<double> point) {
    if (!all_finite(point)) throw NumericalFailure(concat("the forecast blew up at step ", step));
    const auto middle = point.begin() + std::ssize(at.reservoir);
    forecasting::State state(model.loop,
                             {{point.begin(), middle}, {middle, point.end()}, at.memory});
    state.predict(model.head());
    at = state.position();
    std::ranges::copy(at.latest, std::ranges::copy(at.reservoir, point.begin()).out);
  };
  Vector exponents = lyapunov_exponents(map, start, count, steps);
  scale(1 / dt, exponents);
  return exponents;
}

const Readout& Forecaster::readout() const {
  require(!end().first().window,
          "a Window has a readout for each kind of window, and no single one");
  return end().first().readout;
}
Index Forecaster::channels() const { return end().first().loop.roles.columns; }

const Average& Forecaster::end() const {
  require(is_fitted(), "the forecaster has not been fitted; call fit first");
  return *end_;
}

Value Forecaster::store() const {
  const auto described = [](const Described& member) {
    return member.store().with({{"baseline", member.baseline}});
  };
  return {{"members", list_of(members_, described)},
          {"trimmed", trimmed_},
          {"end", end_ ? end_->store() : Value()},
          {"calibration", calibration_ ? write_options(*calibration_) : Value()},
          {"error_table", error_table_ ? error_table_->store() : Value()}};
}

Forecaster Forecaster::restore(const Value& stored) {
  Forecaster model;
  for (const Value& member : stored["members"].list())
    model.members_.push_back({Described::restore(member), std::string(member["baseline"].text())});
  require(!model.members_.empty(), "it has no members");
  model = average({&model, 1}, stored["trimmed"].integer());
  if (!stored["calibration"].is_none())
    model.calibration_ = read_options<Calibration>(stored["calibration"]);
  if (stored["end"].is_none()) return model;
  model.end_ = std::make_shared<const Average>(Average::restore(stored["end"]));
  require(model.end_->members().size() == model.members_.size(), "its members are not all fitted");
  if (!stored["error_table"].is_none())
    model.error_table_ =
        std::make_shared<const ErrorTable>(ErrorTable::restore(stored["error_table"]));
  return model;
}

}  // namespace millpond
