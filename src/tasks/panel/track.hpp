#pragma once

#include "base/checks.hpp"
#include "millpond/tasks/panel.hpp"
#include "tasks/forecasting/roles.hpp"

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
  /// What a unit of each driver adds; and the means of all that they added, and of the values with
  /// it.
  Vector effects;
  double usual_effect = 0;
  double size = 0;

  /// What these values of the drivers add.
  double effect_of(std::span<const double> drivers) const;
  /// How many times as large errors are where the drivers add so much to this value.
  double swell(double value, double effect) const;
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
  void take_off_drivers(Matrix& rows, const ForecasterOptions& options, Track& track) const;
  void measure(Track& track) const;
  void lend_a_past(Track& track) const;

  forecasting::Roles roles_;
  Periods periods_;
  /// The typical share by which each place in the season lies above a series' level.
  Vector shape_;
  /// The typical change, as a share of the level.
  double relative_change_ = 0;
  /// The same of each driver's effect, or 0 where the series disagree.
  Vector relative_effects_;
};

}  // namespace millpond::panel
