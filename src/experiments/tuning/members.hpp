#pragma once

#include <span>

#include "millpond/parts/window.hpp"
#include "millpond/tasks/forecaster.hpp"

namespace millpond {

/// A trial that could be part of a tuned forecaster.
struct Candidate {
  /// −1 for a baseline.
  Index trial;
  double score;
  Forecaster model;
  double first_error = 0;
  /// The share of a doubtful gap that its score may owe to luck, and what that comes to.
  double luck = 0;
  double handicap = 0;

  /// Of a filter.
  std::optional<double> evidence = {};

  double standing() const { return score - handicap; }
  const Window* window() const { return dynamic_cast<const Window*>(model.reservoir().get()); }
};

/// Validation cannot tell close candidates apart, and an average of different ones usually beats
/// whichever happened to come first. So takes those within `tolerance` of the first, a few of each
/// transform, while they fit in `units` and are at most `most`. If they are few, it takes them
/// again with other weights. The baselines that are as good come last. `ranking` has the best
/// first.
std::vector<Candidate> choose_members(std::span<const Candidate> ranking,
                                      std::span<const Candidate> baselines, double tolerance,
                                      Index units, Index most);

/// Which members of a fitted average to keep. Where a column has only ever moved one way, those
/// that turn it back within `steps` are extending a bend, and are left out unless that is all of
/// them.
std::vector<bool> keep_their_course(const Forecaster& average, ConstView series, Index steps);

/// Their average, which leaves out the highest and lowest quarter of their forecasts.
Forecaster average_of(std::span<const Forecaster> models);

}  // namespace millpond
