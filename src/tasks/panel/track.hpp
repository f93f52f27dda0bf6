#pragma once

#include "millpond/tasks/panel.hpp"
#include "tasks/forecasting/stages/driver_effects.hpp"

namespace millpond::panel {

/// One column of one series, as the methods see it: from its first value, with gaps for outliers,
/// and less its drivers' effects.
struct Track {
  Vector values;
  /// Where the first of them lies on the panel's calendar.
  Index first_step = 0;
  SeriesStatus status = SeriesStatus::ok;
  double floor = -infinity;
  bool is_positive = false;
  /// It is often zero, so a method that aims at the median would forecast none.
  bool is_intermittent = false;
  /// The mean size of a change over a season, which errors are compared in; and of its noise.
  double change = 0;
  double noise = 0;
  /// Its changes in the last season, against `change`.
  double unrest = 1;
  /// The rows since its last value, and that value.
  Index unseen = 0;
  double last = not_a_number;
  std::optional<forecasting::DriverEffects> effects;

  /// What these values of the drivers add.
  double effect_of(std::span<const double> drivers) const;
};

/// What a panel's series have in common, which makes tracks of them.
class Common {
 public:
  Common(Index channels, std::vector<Index> drivers, Periods periods = {});
  /// Learns what a short series may borrow.
  void learn_from(std::span<const Track> tracks);

  const forecasting::Roles& roles() const { return roles_; }
  const Periods& periods() const { return periods_; }
  /// Of the first `rows` of a series; by default all.
  Track track(const Panel& panel, Index series, Index output, std::optional<Index> rows = {}) const;

  Value store() const;
  static Common restore(const Value& stored);

 private:
  Index season() const { return std::lround(periods_.cycle()); }
  bool has_its_own_season(Index rows) const { return real(rows) >= 2 * periods_.cycle() + 2; }
  void measure(Track& track) const;
  void lend_a_past(Track& track) const;

  forecasting::Roles roles_;
  Periods periods_;
  /// The typical share by which each place in the season lies above a series' level.
  Vector shape_;
  /// The typical change, as a share of the level.
  double relative_change_ = 0;
};

}  // namespace millpond::panel
