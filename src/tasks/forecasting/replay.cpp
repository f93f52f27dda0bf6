#include "tasks/forecasting/replay.hpp"

#include "tasks/forecasting/runaway.hpp"

namespace millpond::forecasting {

Replay::Replay(ConstView outputs) {
  const Index kept = std::min(
      outputs.rows, std::clamp<Index>(200'000 / std::max<Index>(outputs.cols, 1), 1000, 20'000));
  require(kept >= 4, "a replay needs at least 4 rows, got ", kept);
  rows_ = Matrix(outputs.slice_rows(outputs.rows - kept, kept));
  for (Index c = 0; c < rows_.cols(); ++c) {
    for (Index t = 0, known = -1; t < kept; ++t) {
      if (std::isnan(rows_(t, c))) continue;
      for (Index gap = known + 1; known >= 0 && gap < t; ++gap)
        rows_(gap, c) =
            std::lerp(rows_(known, c), rows_(t, c), real(gap - known) / real(t - known));
      known = t;
    }
  }
  hold_gaps(rows_);
  scaling_ = Scaling::of(column_moments(rows_));
}

Index Replay::match(ConstView before) const {
  const Index length = std::min({before.rows, rows_.rows() / 4, Index{24}});
  std::pair<double, Index> best{infinity, length};
  for (Index end = length; end <= rows_.rows() / 2; ++end) {
    double distance = 0;
    for (Index back = length; back > 0; --back) {
      distance *= 0.85;
      for (Index c = 0; c < rows_.cols(); ++c)
        distance += std::pow(
            (rows_(end - back, c) - before(before.rows - back, c)) / scaling_.spread[c], 2);
    }
    best = std::min(best, {distance, end});
  }
  return best.second;
}

bool Replay::carry_on(View forecast, Index first) const {
  if (excursion(forecast.row(first - 1), scaling_) > 2 * furthest(rows_, scaling_)) return false;
  const Index again = match(rows_);
  for (Index t = first, from = match(forecast.slice_rows(0, first)); t < forecast.rows; ++t) {
    std::ranges::copy(rows_.row(from), forecast.row(t).begin());
    if (++from == rows_.rows()) from = again;
  }
  return true;
}

}  // namespace millpond::forecasting
