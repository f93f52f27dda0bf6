#pragma once

#include "tasks/forecasting/model.hpp"
#include "tasks/panel/track.hpp"

namespace millpond::panel {

/// One way to forecast a track.
struct Method {
  std::string name;
  Description<ForecasterOptions> description;
  /// Fitted once to many tracks, and not to each.
  bool is_pooled = false;
  /// Whether it aims at the mean, as an intermittent track needs.
  bool gives_rates = false;
  /// Of the tracks that are always above zero.
  bool takes_logarithms = false;
  std::optional<forecasting::Member> pooled = {};

  /// A pooled one that none of the tracks suits then forecasts nothing.
  void fit(std::span<const Track> tracks);
  /// Empty if it does not suit the track, or runs away.
  Vector forecast(const Track& track, Index steps) const;

  Value store() const;
  static Method restore(const Value& stored);
};

}  // namespace millpond::panel
