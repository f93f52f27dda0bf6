#pragma once

#include <span>

#include "millpond/tasks/forecaster.hpp"

namespace millpond {

/// A trial that could be part of a tuned forecaster.
struct Candidate {
  Index trial;
  double score;
  Forecaster model;
};

/// Validation cannot tell close candidates apart, and an average of different ones usually beats
/// whichever happened to come first. So takes those within `tolerance` of the first, a few of each
/// transform, while they fit in `units` and are at
/// `most` so many. If they are few, it takes them again with other weights.
/// `ranking` has the best first, and so has the result.
std::vector<Candidate> choose_members(std::span<const Candidate> ranking, double tolerance,
                                      Index units, Index most);

/// Their average, which leaves out the highest and lowest quarter of their forecasts.
Forecaster average_of(std::span<const Candidate> members);

}  // namespace millpond
