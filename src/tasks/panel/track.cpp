#include "tasks/panel/track.hpp"

#include "base/fields.hpp"
#include "base/statistics.hpp"
#include "base/vector_ops.hpp"
#include "parts/seasonal_profile.hpp"
#include "tasks/forecasting/stages/driver_effects.hpp"
#include "tasks/forecasting/stages/outliers.hpp"

namespace millpond::panel {
namespace {

constexpr Index most_rows = 4000;
constexpr Index fewest_rows = 6;

Index phase_of(Index step, Index season) { return (step % season + season) % season; }

/// The mean size of a change over `lag` steps or, with `again`, of how that changes from step to
/// step.
double mean_size(std::span<const double> values, Index lag, bool again) {
  Moments sizes;
  for (Index t = lag + (again ? 1 : 0); t < std::ssize(values); ++t)
    sizes.add(
        std::abs(values[t] - values[t - lag] - (again ? values[t - 1] - values[t - 1 - lag] : 0)));
  return sizes.count() > 0 ? sizes.mean() : 0;
}

}  // namespace

double Track::effect_of(std::span<const double> drivers) const {
  return effects.empty() ? 0 : dot(effects, drivers);
}

double Track::swell(double value, double effect) const {
  if (floor < 0 || !(value + usual_effect > 0)) return 1;
  return std::pow(std::clamp((value + effect) / (value + usual_effect), 0.4, 5.0), 0.8);
}

Common::Common(Index channels, std::vector<Index> drivers, Periods periods)
    : roles_({.drivers = std::move(drivers)}, channels),
      periods_(std::move(periods)),
      shape_(season()),
      relative_effects_(roles_.drivers.size()) {}

Track Common::track(const Panel& panel, Index series, Index output,
                    std::optional<Index> rows) const {
  std::vector columns{roles_.outputs[output]};
  columns.append_range(roles_.drivers);
  const Index end = rows.value_or(panel.rows(series).rows),
              start = std::max<Index>(end - most_rows, 0);
  Matrix given = some_columns(panel.rows(series).slice_rows(start, end - start), columns);
  Track track;
  for (double& value : given) {
    if (!std::isinf(value)) continue;
    value = not_a_number;
    track.status = SeriesStatus::bad_values;
  }
  Index first = 0;
  while (first < given.rows() && std::isnan(given(first, 0))) ++first;
  if (first == given.rows()) {
    track.status = SeriesStatus::empty;
    return track;
  }
  track.first_step = panel.first_step(series) + start + first;

  const ConstView begun = given.slice_rows(first, given.rows() - first);
  ForecasterOptions options{.period = has_its_own_season(begun.rows) ? periods_ : Periods()};
  for (Index d = 1; d < begun.cols; ++d) options.drivers.push_back(d);
  Matrix cleaned = std::move(forecasting::without_outliers({&begun, 1}, options).front());
  const Vector plain = column_of(cleaned, 0);
  track.floor =
      std::ranges::any_of(column_of(begun, 0), [](double x) { return x < 0; }) ? -infinity : 0;
  track.is_intermittent = 5 * std::ranges::count(plain, 0.0) > begun.rows;
  if (!options.drivers.empty()) take_off_drivers(cleaned, options, track);
  track.values = column_of(cleaned, 0);
  track.is_positive = std::ranges::none_of(track.values, [](double x) { return x <= 0; });
  measure(track);
  if (!has_its_own_season(begun.rows) || begun.rows < fewest_rows) {
    track.status = std::max(track.status, SeriesStatus::too_short);
    lend_a_past(track);
  }
  return track;
}

// A driver that has seldom changed in this series is taken to do what it does in the others.
void Common::take_off_drivers(Matrix& rows, const ForecasterOptions& options, Track& track) const {
  constexpr double borrowed_changes = 6;
  const View drivers = rows.view().slice_cols(1, rows.cols() - 1);
  hold_gaps(drivers);
  const ConstView view = rows;
  const forecasting::Roles roles(options, rows.cols());
  const forecasting::DriverEffects own({options, roles}, {&view, 1});
  track.size = Moments(column_of(rows, 0)).mean();
  for (Index d = 0; d < drivers.cols; ++d) {
    double changes = 0;
    for (Index t = 1; t < drivers.rows; ++t) changes += drivers(t, d) != drivers(t - 1, d) ? 1 : 0;
    const bool borrows = relative_effects_[d] != 0 && track.size > 0;
    const double trust = own.effects()(0, d) == 0 ? 0 : changes / (changes + borrowed_changes);
    track.effects.push_back(
        borrows ? std::lerp(relative_effects_[d] * track.size, own.effects()(0, d), trust)
                : own.effects()(0, d));
  }
  Moments added;
  for (Index t = 0; t < rows.rows(); ++t) {
    const double effect = track.effect_of(drivers.row(t));
    added.add(effect);
    rows(t, 0) -= effect;
  }
  track.usual_effect = added.mean();
}

void Common::measure(Track& track) const {
  constexpr double borrowed_rows = 3;
  const auto present =
      std::ranges::find_last_if(track.values, [](double x) { return !std::isnan(x); });
  track.unseen = std::ssize(present) - 1;
  track.last = present.empty() ? 0 : present.front();
  const Index day = std::lround(periods_.shortest());
  const Index lag = std::ssize(track.values) > day + 2 ? day : 1;
  const auto recent =
      std::span(track.values)
          .last(std::min<size_t>(track.values.size(), std::max<Index>(5 * season(), 24)));
  const double known = real(Moments(recent).count() - lag),
               borrowed = relative_change_ * std::abs(track.last);
  const auto with_borrowed = [&](double own) {
    return known >= 2 * fewest_rows ? own
                                    : (std::max(known, 0.0) * own + borrowed_rows * borrowed) /
                                          (std::max(known, 0.0) + borrowed_rows);
  };
  // A season that repeats exactly must still leave a unit to measure errors in.
  track.change =
      with_borrowed(std::max(mean_size(recent, lag, false), mean_size(recent, 1, false) / 100));
  const auto latest = recent.last(std::min<size_t>(recent.size(), lag + std::max<Index>(lag, 3)));
  if (known >= fewest_rows && track.change > 0)
    track.unrest = mean_size(latest, lag, false) / track.change;
  track.noise = with_borrowed(mean_size(recent, lag, true));
}

// At its own level, in the others' shape. Every method then finds the season there.
void Common::lend_a_past(Track& track) const {
  if (season() == 1 || track.floor < 0) return;
  const auto factor = [&](Index t) { return 1 + shape_[phase_of(track.first_step + t, season())]; };
  Moments level;
  for (Index t = 0; t < std::ssize(track.values) && level.count() < season(); ++t)
    level.add(track.values[t] / factor(t));
  if (level.count() == 0) return;
  Vector longer;
  for (Index t = std::ssize(track.values) - 3 * season(); t < 0; ++t)
    longer.push_back(level.mean() * factor(t));
  track.first_step -= std::ssize(longer);
  longer.append_range(track.values);
  track.values = std::move(longer);
}

void Common::learn_from(std::span<const Track> tracks) {
  std::vector<Vector> shares(season());
  Vector changes;
  for (const Track& track : tracks) {
    const double level = Moments(track.values).mean();
    if (track.status != SeriesStatus::ok || !(std::abs(level) > 0)) continue;
    changes.push_back(track.change / std::max(std::abs(level), track.change));
    if (season() == 1 || !track.is_positive) continue;
    const Vector swings = less_moving_average(track.values, season());
    std::vector<Moments> own(season());
    for (Index t = 0; t < std::ssize(swings); ++t)
      own[phase_of(track.first_step + t, season())].add(swings[t] / (track.values[t] - swings[t]));
    for (Index phase = 0; phase < season(); ++phase) {
      if (own[phase].count() > 0) shares[phase].push_back(own[phase].mean());
    }
  }
  for (size_t d = 0; d < relative_effects_.size(); ++d) {
    Vector relative;
    for (const Track& track : tracks) {
      if (track.status == SeriesStatus::ok && track.size > 0 && track.effects[d] != 0)
        relative.push_back(track.effects[d] / track.size);
    }
    if (relative.size() < 3) continue;
    const double middle = quantile_in_place(relative, 0.5);
    if (quantile_in_place(relative, 0.75) - quantile_in_place(relative, 0.25) < std::abs(middle))
      relative_effects_[d] = middle;
  }
  relative_change_ = changes.empty() ? 0.3 : rough_median(changes);
  std::ranges::transform(shares, shape_.begin(),
                         [](const Vector& some) { return std::max(rough_median(some), -0.95); });
}

Value Common::store() const {
  return {{"channels", roles_.columns},          {"drivers", list_of(roles_.drivers)},
          {"periods", periods_.to_value()},      {"shape", shape_},
          {"relative_change", relative_change_}, {"relative_effects", list_of(relative_effects_)}};
}

Common Common::restore(const Value& stored) {
  Range::count(1, limits::channels).check("channels", stored["channels"].integer());
  Common common(stored["channels"].integer(),
                read_options<ForecasterOptions>({{"drivers", stored["drivers"]}}).drivers,
                Periods::from_value(stored["periods"]));
  require_channels("the season's shape", as_row(common.shape_ = stored["shape"].numbers()),
                   common.season());
  common.relative_change_ = stored["relative_change"].number();
  for (size_t d = 0; d < common.relative_effects_.size(); ++d) {
    const Value::List& effects = stored["relative_effects"].list();
    require(effects.size() == common.relative_effects_.size(),
            "the effects do not fit the drivers");
    common.relative_effects_[d] = effects[d].number();
  }
  return common;
}

}  // namespace millpond::panel
