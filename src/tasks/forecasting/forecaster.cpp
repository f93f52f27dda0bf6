#include "millpond/tasks/forecaster.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/diagnostics/lyapunov.hpp"
#include "parts/stepping.hpp"
#include "tasks/forecasting/member.hpp"
#include "tasks/named_settings.hpp"

namespace millpond {

using forecasting::Member;
using forecasting::Roles;
using forecasting::Runner;

namespace {

constexpr Index most_direct_steps = 2000;

void require_history(ConstView history, const Member& member) {
  const Roles& roles = member.fitted->loop.roles;
  require(history.rows > 0, "history must have at least one row");
  require_channels("history", history, roles.columns);
  require_finite("history", history, Gaps::allowed);
  for (Index t = 0; !member.options.fill_gaps && t < history.rows; ++t) {
    for (Index c = 0; c < history.cols; ++c) {
      require(!std::isnan(history(t, c)) || std::ranges::count(member.options.inferred, c) > 0,
              "history must be finite, but row ", t, ", column ", c, " (counting from 0) is NaN");
    }
  }
}

ConstView checked_drivers(const std::optional<ConstView>& drivers, const Roles& roles,
                          Index steps) {
  if (roles.drivers.empty()) {
    require(!drivers, "drivers were given, but the model was fitted with none");
    return {nullptr, steps, 0};
  }
  require(drivers.has_value(), "the loop cannot close without the future values of its drivers");
  require_shape("drivers", *drivers, steps, std::ssize(roles.drivers));
  require_finite("drivers", *drivers);
  return *drivers;
}

/// Reorders the values. A running mean keeps equal values exact.
double trimmed_mean(std::span<double> values, Index trimmed) {
  if (trimmed > 0) std::ranges::sort(values);
  double mean = values[trimmed];
  for (Index i = 1; i < std::ssize(values) - 2 * trimmed; ++i)
    mean += (values[trimmed + i] - mean) / real(i + 1);
  return mean;
}

}  // namespace

void list_fields(ForecasterOptions& options, Fields& fields) {
  fields.automatic("ridge", options.ridge, Range::at_least(0));
  fields.automatic("warmup", options.warmup, Range::count(0, limits::steps));
  fields("noise", options.noise, Range::at_least(0));
  fields("standardise", options.standardise);
  fields("include_inputs", options.include_inputs);
  fields("include_squares", options.include_squares);
  fields("intercept", options.intercept);
  fields.choice("solver", options.solver, {"stable", "normal"});
  fields("seed", options.seed);
  fields("direct_steps", options.direct_steps, Range::count(1, most_direct_steps));
  fields("power", options.power, {0, 1});
  fields.choice("trend", options.trend, {"none", "level", "drift", "damped", "linear"});
  fields("period", options.period, {1, 1e6});
  require(options.period == 1 || options.period >= 2,
          "period must be 1, for none, or at least 2, got ", options.period);
  fields("confine", options.confine);
  fields("drivers", options.drivers, Range::at_least(0));
  require(options.direct_steps == 1 || options.drivers.empty(),
          "direct_steps must be 1 with drivers, which are read a step at a time, got ",
          options.direct_steps);
  fields("inferred", options.inferred, Range::at_least(0));
  fields("fill_gaps", options.fill_gaps);
}

Forecaster::Forecaster(const Reservoir& reservoir, const ForecasterOptions& options)
    : members_{std::make_shared<const Member>(
          Member{make_reservoir(reservoir.settings()), checked(options)})} {}

Forecaster Forecaster::average(std::span<const Forecaster> models, Index trimmed) {
  const auto outline = [](const Member& member) {
    return std::tuple(member.fitted ? member.fitted->loop.roles.columns : 0, member.options.drivers,
                      member.options.inferred);
  };
  require(!models.empty(), "an average needs at least one model");
  Forecaster averaged;
  for (const Forecaster& model : models) {
    for (const auto& member : model.members_) {
      averaged.members_.push_back(member);
      require(outline(*member) == outline(*averaged.members_.front()),
              "the models to average must read the same columns, and all be fitted or all not");
    }
  }
  Range::count(0, (std::ssize(averaged.members_) - 1) / 2).check("trimmed", trimmed);
  averaged.trimmed_ = trimmed;
  return averaged;
}

std::vector<Forecaster> Forecaster::members() const {
  std::vector<Forecaster> models;
  for (const auto& member : members_) {
    models.push_back(Forecaster());
    models.back().members_ = {member};
  }
  return models;
}

Forecaster Forecaster::with_intervals(Calibration calibration) const {
  require_channels("the calibration", calibration.scales,
                   std::ssize(fitted_first().fitted->loop.roles.outputs));
  Forecaster calibrated = *this;
  calibrated.calibration_ = std::move(calibration);
  return calibrated;
}

Interval Forecaster::interval(ConstView forecast, double level) const {
  require(has_intervals(),
          "the model has no intervals; they come from tune, or from calibrating on a backtest");
  return calibration_->around(forecast, level);
}

Forecaster& Forecaster::fit(ConstView series) { return fit(std::span(&series, 1)); }

Forecaster& Forecaster::fit(std::span<const ConstView> series) {
  auto members = members_;
  parallel_for(std::ssize(members), [&](Index i) {
    members[i] = std::make_shared<const Member>(members[i]->fitted_to(series));
  });
  members_ = std::move(members);
  calibration_.reset();
  return *this;
}

Matrix Forecaster::forecast(Index steps, const ForecastFrom& from) const {
  const Member& first = fitted_first();
  Range::count(0, limits::steps).check("steps", steps);
  if (from.history) require_history(*from.history, first);
  const ConstView drivers = checked_drivers(from.drivers, first.fitted->loop.roles, steps);

  Matrix rows = Matrix::uninitialised(steps, std::ssize(first.fitted->loop.roles.outputs));
  // Members that cannot read the history sit out. If that is all of them, the first says why.
  auto members = members_;
  std::erase_if(members,
                [&](const auto& m) { return from.history && !m->can_read(*from.history); });
  if (members.empty()) members = members_;
  const Index trimmed = std::min(trimmed_, (std::ssize(members) - 1) / 2);
  std::vector<Runner> runners;
  for (const auto& member : members) runners.push_back(member->runner(from.history));
  Matrix votes(rows.cols(), std::ssize(runners));
  in_pieces(
      steps, steps_per_checkpoint(*first.fitted->loop.network), [&](Index start, Index count) {
        for (Index t = start; t < start + count; ++t) {
          Index blown_up = 0;
          for (Index m = 0; m < votes.cols(); ++m) {
            const auto predicted = runners[m].predict(members[m]->fitted->readout, drivers.row(t));
            const bool is_lost = runners[m].has_blown_up();
            blown_up += is_lost ? 1 : 0;
            for (Index c = 0; c < rows.cols(); ++c) votes(c, m) = is_lost ? infinity : predicted[c];
          }
          if (blown_up > trimmed) throw Diverged(Matrix(rows.slice_rows(0, t)));
          for (Index c = 0; c < rows.cols(); ++c) rows(t, c) = trimmed_mean(votes.row(c), trimmed);
        }
      });
  return rows;
}

Forecaster Forecaster::with(const Value& changes,
                            std::span<const std::string_view> other_names) const {
  Forecaster changed;
  changed.trimmed_ = trimmed_;
  for (const auto& member : members_) {
    Member copy{member->reservoir, member->options};
    const Value own =
        apply_to_reservoir(copy.reservoir, changes, write_options(copy.options), other_names);
    copy.options = read_options(own, copy.options);
    changed.members_.push_back(std::make_shared<const Member>(std::move(copy)));
  }
  return changed;
}

Value Forecaster::settings() const {
  return reservoir()->settings().with(write_options(options()));
}

Vector Forecaster::lyapunov_spectrum(Index count, Index steps, double dt) const {
  const Member& member = fitted_first();
  const Member::Fitted& fitted = *member.fitted;
  Range::above(0).check("dt", dt);
  require(members_.size() == 1 && member.options.drivers.empty() && fitted.end.memory.empty() &&
              member.options.direct_steps == 1 && fitted.loop.network->sizes().is_smooth,
          "Lyapunov exponents need one reservoir, neither binary nor random, with no drivers, "
          "trend, season or direct steps");
  // A point is the reservoir's state, and then the row that it will read next.
  Vector start = fitted.end.state;
  start.insert(start.end(), fitted.end.latest.begin(), fitted.end.latest.end());
  const auto map = [&](Index step, std::span<double> point) {
    if (!all_finite(point)) throw NumericalFailure(concat("the forecast blew up at step ", step));
    const auto middle = point.begin() + std::ssize(fitted.end.state);
    Runner runner(fitted.loop,
                  forecasting::Position{{point.begin(), middle}, {middle, point.end()}, {}});
    runner.predict(fitted.readout);
    const forecasting::Position next = runner.position();
    std::ranges::copy(next.latest, std::ranges::copy(next.state, point.begin()).out);
  };
  Vector exponents = lyapunov_exponents(map, start, count, steps);
  scale(1 / dt, exponents);
  return exponents;
}

bool Forecaster::is_fitted() const { return members_.front()->fitted.has_value(); }
const ReservoirPtr& Forecaster::reservoir() const { return members_.front()->reservoir; }
const ForecasterOptions& Forecaster::options() const { return members_.front()->options; }
const Readout& Forecaster::readout() const { return fitted_first().fitted->readout; }
Index Forecaster::channels() const { return fitted_first().fitted->loop.roles.columns; }

const Member& Forecaster::fitted_first() const {
  require(is_fitted(), "the forecaster has not been fitted; call fit first");
  return *members_.front();
}

Value Forecaster::store() const {
  return {{"members", list_of(members_, &Member::store)},
          {"trimmed", trimmed_},
          {"calibration", calibration_ ? calibration_->store() : Value()}};
}

Forecaster Forecaster::restore(const Value& stored) {
  Forecaster unchecked;
  for (const Value& item : stored["members"].list())
    unchecked.members_.push_back(std::make_shared<const Member>(Member::restore(item)));
  const Value* trimmed = stored.find("trimmed");
  const Forecaster model =
      average(unchecked.members(), trimmed != nullptr ? trimmed->integer() : 0);
  return stored["calibration"].is_none()
             ? model
             : model.with_intervals(Calibration::restore(stored["calibration"]));
}

}  // namespace millpond
