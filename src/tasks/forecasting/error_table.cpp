#include "tasks/forecasting/error_table.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "tasks/forecasting/stages/power.hpp"

namespace millpond::forecasting {
namespace {

double scale_at(const Matrix& scales, Index step, Index column) {
  const Index known = scales.rows();
  if (step < known) return scales(step, column);
  const Index half = (known + 1) / 2;
  const double last = scales(known - 1, column);
  const double earlier = scales(half - 1, column);
  const double exponent = known > half && earlier > 0
                              ? std::log(last / earlier) / std::log(real(known) / real(half))
                              : 0.5;
  return last * std::pow(real(step + 1) / real(known), std::clamp(exponent, 0.25, 1.5));
}

}  // namespace

Interval ErrorTable::around(ConstView forecast, double level) const {
  require_channels("forecast", forecast, scales.cols());
  const auto below = static_cast<size_t>(level * levels);
  const double multiple =
      std::lerp(multiples[below], multiples[below + 1], level * levels - real(below));
  Interval interval{Matrix(forecast), Matrix(forecast)};
  for (Index t = 0; t < forecast.rows; ++t) {
    for (Index c = 0; c < forecast.cols; ++c) {
      const double value = forecast(t, c);
      const double centre = apply_power(power == 1 ? value : std::max(value, 0.0), power);
      const double width = multiple * scale_at(scales, t, c);
      interval.lower(t, c) = std::min(undo_power(centre - width, power), value);
      if (is_never_negative && value >= 0)
        interval.lower(t, c) = std::max(interval.lower(t, c), 0.0);
      interval.upper(t, c) = std::max(undo_power(centre + width, power), value);
    }
  }
  return interval;
}

Value ErrorTable::store() const {
  return {{"power", power},
          {"scales", scales},
          {"multiples", multiples},
          {"never_negative", is_never_negative}};
}

ErrorTable ErrorTable::restore(const Value& stored) {
  ErrorTable calibration{stored["power"].number(), stored["scales"].matrix(),
                         stored["multiples"].numbers(), stored["never_negative"].flag()};
  Range{0, 1}.check("power", calibration.power);
  require(calibration.scales.size() > 0 && all_finite(calibration.scales) &&
              all_finite(calibration.multiples) && std::ssize(calibration.multiples) == levels + 1,
          "the calibration is incomplete");
  return calibration;
}

}  // namespace millpond::forecasting
