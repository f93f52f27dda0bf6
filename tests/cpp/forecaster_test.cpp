#include "support.hpp"

namespace millpond::testing {
namespace {

TEST(Readout, RecoversALinearMapByEveryRoute) {
  // Distinct, nearly equal and equal columns take the Cholesky, QR and SVD routes.
  for (const double separation : {1.0, 1e-9, 0.0}) {
    Matrix x = random_matrix(700, 12), y(700, 1);
    for (Index t = 0; t < x.rows(); ++t) {
      x(t, 1) = x(t, 0) + separation * x(t, 1);
      y(t, 0) = 5 + x(t, 0) + x(t, 1) - 3 * x(t, 7);
    }
    const Readout readout = fit_readout(x, y, {.ridge = 0.0});
    EXPECT_LT(largest_difference(readout.predict(x), y), 1e-13);
    EXPECT_NEAR(readout.weights()(1, 0), 1, 1e-5);
    EXPECT_NEAR(readout.intercept()[0], 5, 1e-13);
  }
}

TEST(Forecaster, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Matrix series = systems::lorenz(2500);
  const auto forecast_on = [&](Index threads) {
    const ThreadLimit limit(threads);
    return Forecaster(Esn({.units = 450}), {.ridge = 1e-6}).fit(series).forecast(50);
  };
  EXPECT_EQ(forecast_on(1), forecast_on(3));
}

TEST(Forecaster, AllocatesNothingPerStep) {
  for (const Index direct_steps : {1, 7}) {
    Forecaster model(Esn({.units = 40, .leak_rate = 0.7}),
                     {.ridge = 1e-4, .include_squares = true, .direct_steps = direct_steps});
    model.fit(systems::lorenz(500));
    const auto allocations_in = [&](Index steps) {
      const Index before = allocations();
      model.forecast(steps);
      return allocations() - before;
    };
    EXPECT_EQ(allocations_in(1), allocations_in(1000));
  }
}

TEST(Forecaster, NamesTheStepOfABlowUp) {
  Vector growth{1};
  while (growth.size() < 60) growth.push_back(growth.back() * 1.2);
  Forecaster model(Esn({.units = 5, .activation = "identity", .spectral_radius = 0.0}),
                   {.ridge = 0.0});
  try {
    model.fit(as_column(growth)).forecast(500);
    ADD_FAILURE() << "it did not throw";
  } catch (const Diverged& error) {
    EXPECT_EQ(error.partial(), model.forecast(error.step()));
    EXPECT_THROW(model.forecast(error.step() + 1), Diverged);
  }
}

TEST(Forecaster, ATrimmedAverageOutlivesAMemberThatBlowsUp) {
  Vector growth{1};
  while (growth.size() < 60) growth.push_back(growth.back() * 1.2);
  const Forecaster wild(Esn({.units = 5, .activation = "identity", .spectral_radius = 0.0}),
                        {.ridge = 0.0});
  Forecaster tame = wild.with({{"confine", true}});
  const std::vector models{wild, tame, tame};
  const ConstView series = as_column(growth);
  EXPECT_THROW(Forecaster::average(models).fit(series).forecast(500), Diverged);
  EXPECT_EQ(Forecaster::average(models, 1).fit(series).forecast(500),
            tame.fit(series).forecast(500));
  EXPECT_THROW(Forecaster::average(models, 2), std::invalid_argument);
}

TEST(ModelFile, RefusesEveryTruncationAndEveryChangedByte) {
  Forecaster model(Esn({.units = 4}));
  const std::string bytes = ModelFile::of(model.fit(systems::lorenz(100))).to_bytes();
  EXPECT_EQ(ModelFile::from_bytes(bytes).as<Forecaster>().forecast(9), model.forecast(9));
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 1;
    ASSERT_THROW(ModelFile::from_bytes(changed), std::invalid_argument);
    ASSERT_THROW(ModelFile::from_bytes(bytes.substr(0, i)), std::invalid_argument);
  }
  EXPECT_TRUE(refuses([&] { ModelFile::from_bytes(bytes).as<Readout>(); }, "holds a forecaster"));
}

TEST(Options, AreCheckedInCppToo) {
  EXPECT_TRUE(refuses([] { const Esn esn({.leak_rate = 5.0}); },
                      "leak_rate must be above 0 and at most 1, got 5"));
  EXPECT_TRUE(refuses([] { make_reservoir({{"unit", 5}}); }, "did you mean 'units'"));
}

}  // namespace
}  // namespace millpond::testing
