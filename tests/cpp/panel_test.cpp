#include <numbers>

#include "support.hpp"

namespace millpond::testing {
namespace {

double season(Index step) { return 1 + 0.3 * std::sin(std::numbers::pi * real(step) / 2); }

/// Series k has the size k + 1, and starts k steps late.
Panel stores(bool backwards = false) {
  Panel panel;
  for (Index i = 0; i < 6; ++i) {
    const Index k = backwards ? 5 - i : i;
    Random random(k, Purpose::trajectory);
    Matrix rows(40 - k, 1);
    for (Index t = 0; t < rows.rows(); ++t)
      rows(t, 0) = real(k + 1) * season(k + t) * (1 + 0.02 * random.normal());
    panel.add(std::to_string(k), rows, k);
  }
  return panel;
}

PanelOptions quick() { return {.horizon = 4, .units = 10}; }

TEST(Panel, ForecastsEachSeriesAndLendsItsSeasonToANewOne) {
  const PanelTuning best = tune_panel(stores(), quick());
  EXPECT_EQ(best.seasons, Periods(4));
  const auto model = PanelForecaster::restore(best.model.store());
  const PanelForecast ahead = model.forecast(4);
  const Interval band = model.interval(ahead);
  for (Index row = 0; row < 24; ++row) {
    const Index size = row / 4 + 1;
    EXPECT_NEAR(ahead.rows(row, 0) / real(size), season(row), 0.04);
    EXPECT_LT(band.lower(row, 0), ahead.rows(row, 0));
  }
  Panel opened;
  opened.add("new", Matrix(1, 1, 100 * season(41)), 41);
  opened.add("blank", Matrix(3, 1, not_a_number));
  const PanelForecast borrowed = model.forecast(2, {&opened});
  EXPECT_NEAR(borrowed.rows(1, 0), 100 * season(43), 4);
  EXPECT_EQ(borrowed.statuses, (std::vector{SeriesStatus::too_short, SeriesStatus::empty}));
}

TEST(Panel, DoesNotDependOnOrderOrThreads) {
  const Matrix first = tune_panel(stores(), quick()).model.forecast(3, {.count = 1}).rows;
  const ThreadLimit one(1);
  EXPECT_EQ(tune_panel(stores(true), quick()).model.forecast(3, {.first = 5}).rows, first);
}

}  // namespace
}  // namespace millpond::testing
