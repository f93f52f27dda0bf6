#pragma once

#include "millpond/tasks/detector.hpp"

namespace millpond::detection {

/// The score that ordinary rows like these pass so often for each row. A few may be anomalies.
double threshold_for(std::span<const double> scores, double false_alarms);

/// Each has a row of scores for each channel.
struct Scores {
  Matrix all;
  /// From the short time scales alone, which place an event best.
  Matrix sharp;
};

Vector largest_of(ConstView by_channel);
std::vector<Event> events_of(const Scores& found, double threshold);

}  // namespace millpond::detection
