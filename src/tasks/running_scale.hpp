#pragma once

#include <span>

#include "base/statistics.hpp"
#include "millpond/base/value.hpp"

namespace millpond {

/// Keeps live inputs of order 1. A channel that is so already passes unchanged. The scale moves in
/// a few jumps and then rests, since a readout cannot learn features that keep drifting. One
/// outlier does not move it.
class RunningScale {
 public:
  explicit RunningScale(Index channels) : channels_(channels) {}

  /// Scales a row, without allocating. True if the scale has just jumped.
  bool apply(std::span<const double> row, std::span<double> scaled);

  Value store() const;
  void restore(const Value& stored);

 private:
  /// All are doubles, so that it is stored as a row.
  struct Channel {
    double centre = 0;
    double spread = 1;
    double jumps = 0;
    double count = 0;
    double mean = 0;
    double variance = 0;
    double low = 0;
    double high = 0;
    /// The recent mean square of the scaled values.
    double misfit = 0;

    bool take(double value);
  };
  std::vector<Channel> channels_;
};

}  // namespace millpond
