#include "millpond/tasks/forecaster.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/pacing.hpp"
#include "tasks/forecasting/member.hpp"
#include "tasks/named_settings.hpp"

namespace millpond {

using forecasting::Member;
using forecasting::Roles;
using forecasting::Runner;

namespace {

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
  fields("drivers", options.drivers, Range::at_least(0));
  fields("inferred", options.inferred, Range::at_least(0));
  fields("fill_gaps", options.fill_gaps);
}

Forecaster::Forecaster(const Reservoir& reservoir, const ForecasterOptions& options)
    : members_{std::make_shared<const Member>(
          Member{make_reservoir(reservoir.settings()), checked(options)})} {}

Forecaster& Forecaster::fit(ConstView series) { return fit(std::span(&series, 1)); }

Forecaster& Forecaster::fit(std::span<const ConstView> series) {
  auto members = members_;
  parallel_for(std::ssize(members), [&](Index i) {
    members[i] = std::make_shared<const Member>(members[i]->fitted_to(series));
  });
  members_ = std::move(members);
  return *this;
}

Matrix Forecaster::forecast(Index steps, const ForecastFrom& from) const {
  const Member& first = fitted_first();
  Range::count(0, limits::steps).check("steps", steps);
  if (from.history) require_history(*from.history, first);
  const ConstView drivers = checked_drivers(from.drivers, first.fitted->loop.roles, steps);

  Matrix rows = Matrix::uninitialised(steps, first.fitted->readout.outputs());
  std::vector<Runner> runners;
  for (const auto& member : members_) runners.push_back(member->runner(from.history));
  in_pieces(
      steps, steps_per_checkpoint(*first.fitted->loop.network), [&](Index start, Index count) {
        for (Index t = start; t < start + count; ++t) {
          for (size_t m = 0; m < runners.size(); ++m) {
            const auto predicted = runners[m].predict(members_[m]->fitted->readout, drivers.row(t));
            if (runners[m].has_blown_up()) throw Diverged(Matrix(rows.slice_rows(0, t)));
            for (Index c = 0; c < rows.cols(); ++c) {  // a running mean keeps equal values exact
              rows(t, c) =
                  m == 0 ? predicted[c] : rows(t, c) + (predicted[c] - rows(t, c)) / real(m + 1);
            }
          }
        }
      });
  return rows;
}

Forecaster Forecaster::with(const Value& changes,
                            std::span<const std::string_view> other_names) const {
  Forecaster changed;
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

bool Forecaster::is_fitted() const { return members_.front()->fitted.has_value(); }
const ReservoirPtr& Forecaster::reservoir() const { return members_.front()->reservoir; }
const ForecasterOptions& Forecaster::options() const { return members_.front()->options; }
const Readout& Forecaster::readout() const { return fitted_first().fitted->readout; }
Index Forecaster::channels() const { return fitted_first().fitted->loop.roles.columns; }

const Member& Forecaster::fitted_first() const {
  require(is_fitted(), "the forecaster has not been fitted; call fit first");
  return *members_.front();
}

Value Forecaster::store() const { return {{"members", list_of(members_, &Member::store)}}; }

Forecaster Forecaster::restore(const Value& stored) {
  Forecaster model;
  const auto outline = [](const Member& member) {
    return std::tuple(member.fitted ? member.fitted->loop.roles.columns : 0, member.options.drivers,
                      member.options.inferred);
  };
  for (const Value& item : stored["members"].list()) {
    const auto& member =
        model.members_.emplace_back(std::make_shared<const Member>(Member::restore(item)));
    require(outline(*member) == outline(*model.members_.front()),
            "the members read different columns");
  }
  require(!model.members_.empty(), "the forecaster has no reservoir");
  return model;
}

}  // namespace millpond
