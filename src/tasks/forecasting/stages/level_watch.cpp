#include "tasks/forecasting/stages/level_watch.hpp"

#include <algorithm>

#include "base/statistics.hpp"

namespace millpond::forecasting {

LevelWatch::LevelWatch(std::span<const double> values, double period)
    : rate_(1 / std::clamp(period, 8.0, 24.0)) {
  constexpr Index fewest_returns = 4;
  Vector means(values.begin(), values.end());
  std::erase_if(means, [](double value) { return std::isnan(value); });
  if (std::ssize(means) < fewest_values) return;
  const auto [low, high] = std::ranges::minmax(means);
  double running = rough_median(means);
  for (double& value : means) value = running += rate_ * (value - running);
  centre_ = rough_median(means);

  Index returns = 0;
  double furthest = 0;
  double furthest_returned = 0;
  for (size_t t = 1; t < means.size(); ++t) {
    furthest = std::max(furthest, std::abs(means[t] - centre_));
    if ((means[t] > centre_) == (means[t - 1] > centre_)) continue;
    ++returns;
    furthest_returned = furthest;
  }
  if (returns < fewest_returns) return;
  for (double& mean : means) mean = std::abs(mean - centre_);
  limit_ = std::max(1.3 * furthest_returned, 6.5 * rough_median(means));
  is_idle_ = 1.2 * furthest < limit_;
  reach_ = high - low;
}

double LevelWatch::correction(double value, std::span<double> memory) const {
  if (std::isnan(value)) return 0;
  double& running = memory[0];
  double& rows_at_new_level = memory[1];
  const double error = value - centre_;
  running += rate_ * (error - running);
  if (std::abs(running) > limit_) {
    running = 0;
    rows_at_new_level = 1;
    return error;
  }
  return rows_at_new_level > 0 ? error / ++rows_at_new_level : 0;
}

LevelWatch LevelWatch::restore(const Value& stored) {
  const Vector numbers = stored.numbers();
  require_channels("a watch on the level", as_row(numbers), 4);
  LevelWatch watch;
  watch.rate_ = numbers[0];
  watch.centre_ = numbers[1];
  watch.limit_ = numbers[2];
  watch.reach_ = numbers[3];
  return watch;
}

}  // namespace millpond::forecasting
