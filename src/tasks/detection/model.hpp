#pragma once

#include "tasks/detection/alarms.hpp"
#include "tasks/detection/leaps.hpp"
#include "tasks/detection/signals.hpp"
#include "tasks/detection/watcher.hpp"

namespace millpond::detection {

/// A state holds the number of rows so far, the signals' state, each watcher's, and the last row.
struct Model {
  Signals signals;
  /// Those of one channel lie together.
  std::vector<Watcher> watchers = {};
  Leaps leaps = {};
  double threshold = 0;
  double live_threshold = 0;
  Vector state_after_training = {};

  static Model fit(ConstView series, const DetectorOptions& options);
  static Model restore(const Value& stored);
  Value store() const;

  Index state_size() const;
  void require_readable(ConstView rows) const;
  Scores scores_in_hindsight(ConstView series) const;
  /// A row of scores for each channel, from the past alone. `signal_rows` and `strangeness` are
  /// room for so many rows.
  void advance(ConstView rows, std::span<double> state, View signal_rows,
               std::span<double> strangeness, View by_channel) const;
};

}  // namespace millpond::detection
