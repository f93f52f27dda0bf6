
#include "base/statistics.hpp"
#include "support.hpp"

namespace millpond::testing {
namespace {

Matrix random_walk(Index rows, Seed seed) {
  Random random(seed, Purpose::trajectory);
  Matrix walk(rows, 1);
  for (double level = 0; double& value : walk) value = level += random.normal();
  return walk;
}

Forecaster naive(ConstView series) {
  return Forecaster(Esn({.units = 2}), {.ridge = 1e300, .intercept = false, .trend = Trend::last})
      .fit(series);
}

TEST(Quantile, IsUnbiasedForTheShareBelowIt) {
  Vector values{9, 1, 7, 3, 5, 2, 8, 4, 6};
  EXPECT_DOUBLE_EQ(quantile_in_place(values, 0.5), 5);
  EXPECT_DOUBLE_EQ(quantile_in_place(values, 0.25), 2.5);
  EXPECT_EQ(quantile_in_place(values, 0), 1);
  EXPECT_EQ(quantile_in_place(values, 1), 9);
}

TEST(Paths, OfAWalkSpreadAsTheRootOfTimeAndOfTheGapBefore) {
  ForecastStream live = naive(random_walk(600, 0)).stream();
  const auto spread = [&](Index step) {
    return Moments(column_of(live.sample(9, 600), step)).deviation();
  };
  EXPECT_NEAR(spread(0), 1, 0.15);
  EXPECT_NEAR(spread(8), 3, 0.45);
  live.observe(Matrix(7, 1, not_a_number));
  EXPECT_NEAR(spread(8), 4, 0.6);
}

TEST(Paths, DoNotDependOnThreads) {
  const Forecaster model = naive(random_walk(100, 0));
  const Matrix paths = model.sample(5, 170);
  const ThreadLimit one(1);
  EXPECT_EQ(model.sample(5, 170), paths);
}

TEST(Calibration, MendsPathsThatAreFarTooNarrow) {
  const Matrix walk = random_walk(400, 1);
  const Forecaster narrow = naive(walk).with_intervals(Calibration{.stretch = 0.2});
  const BacktestOptions options{.horizon = 2, .origins = 130, .baselines = false};
  const ConstView series[] = {walk};
  const Backtest before = backtest(narrow, series, options);
  EXPECT_LT(before.coverage(0.9)[0], 0.4);
  const Forecaster mended = narrow.with_intervals(calibrate(before));
  EXPECT_NEAR(backtest(mended, series, options).coverage(0.9)[0], 0.9, 0.06);
}

TEST(Baselines, RepeatWhatTheyAreDefinedTo) {
  const Matrix walk = random_walk(60, 2);
  std::vector<Forecaster> plain = baselines(walk, {}, 7);
  EXPECT_LT(largest_difference(plain[0].fit(walk).forecast(3), Matrix(3, 1, walk(59, 0))), 1e-12);
  EXPECT_LT(largest_difference(plain[1].fit(walk).forecast(7), walk.slice_rows(53, 7)), 1e-12);
  const Matrix copied = plain[3].fit(walk).forecast(5, {walk.slice_rows(0, 30)});
  EXPECT_LT(largest_difference(copied, walk.slice_rows(30, 5)), 0.3);
}

}  // namespace
}  // namespace millpond::testing
