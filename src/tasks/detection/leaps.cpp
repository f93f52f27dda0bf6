#include "tasks/detection/leaps.hpp"

#include "base/checks.hpp"
#include "base/statistics.hpp"

namespace millpond::detection {

Leaps Leaps::fit(ConstView scaled) {
  constexpr Index parts = 8;
  constexpr double least = 0.01;
  Leaps leaps;
  for (Index c = 0; c < scaled.cols; ++c) {
    Vector largest(parts);
    for (Index t = 1; t < scaled.rows; ++t) {
      double& own = largest[t * parts / scaled.rows];
      own = std::fmax(own, std::abs(scaled(t, c) - scaled(t - 1, c)));
    }
    leaps.limits.push_back(2 * quantile_in_place(largest, 0.5) + least);
  }
  return leaps;
}

void Leaps::mark(ConstView scaled, std::span<double> last, View by_channel) const {
  for (Index c = 0; c < std::ssize(limits); ++c) {
    for (Index t = 0; t < scaled.rows; ++t) {
      const double ratio = std::abs(scaled(t, c) - last[c]) / limits[c];
      if (ratio > 1) by_channel(c, t) = std::max(by_channel(c, t), 1 + std::log(ratio));
      last[c] = scaled(t, c);
    }
  }
}

}  // namespace millpond::detection
