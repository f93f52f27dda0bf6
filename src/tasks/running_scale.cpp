#include "tasks/running_scale.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/checks.hpp"

namespace millpond {

bool RunningScale::Channel::take(double value) {
  constexpr double steps_remembered = 64;
  constexpr double greatest_square = 400;  // that one outlier adds
  low = count == 0 ? value : std::min(low, value);
  high = count == 0 ? value : std::max(high, value);
  const double change = value - mean;
  mean += change / ++count;
  variance += (change * (value - mean) - variance) / count;
  const double square = std::min(std::pow((value - centre) / spread, 2), greatest_square);
  misfit += (square - misfit) / std::min(count, steps_remembered);

  const bool is_too_large = misfit > (jumps > 0 ? 12 : 25);
  const bool is_too_small = count >= 20 && low < high && high - low < spread / 25;
  // The first jump rests on a few values, and starting again costs little while there are few.
  const bool is_early =
      jumps > 0 && count <= 128 && std::has_single_bit(static_cast<unsigned>(count));
  if (!is_too_large && !is_too_small && !is_early) return false;
  centre = mean;
  if (low < high) spread = std::max(std::sqrt(variance), std::abs(value - mean) / 2);
  misfit = 0;
  ++jumps;
  return true;
}

bool RunningScale::apply(std::span<const double> row, std::span<double> scaled) {
  bool has_jumped = false;
  for (size_t c = 0; Channel& channel : channels_) {
    has_jumped |= channel.take(row[c]);
    scaled[c] = (row[c] - channel.centre) / channel.spread;
    ++c;
  }
  return has_jumped;
}

Value RunningScale::store() const {
  Matrix rows(std::ssize(channels_), sizeof(Channel) / sizeof(double));
  std::memcpy(rows.data(), channels_.data(), channels_.size() * sizeof(Channel));
  return rows;
}

void RunningScale::restore(const Value& stored) {
  require_shape("the scale", stored.matrix(), std::ssize(channels_),
                sizeof(Channel) / sizeof(double));
  std::memcpy(static_cast<void*>(channels_.data()), stored.matrix().data(),
              channels_.size() * sizeof(Channel));
  for (const Channel& channel : channels_) Range::at_least(0).check("a count", channel.count);
}

}  // namespace millpond
