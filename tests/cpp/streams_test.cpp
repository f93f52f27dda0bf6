#include <numbers>

#include "base/statistics.hpp"
#include "support.hpp"
#include "tasks/forecasting/stages/stage.hpp"

namespace millpond::testing {
namespace {

/// Positive, with a trend, a season of 12 and noise.
Matrix monthly(Index rows) {
  Matrix series = random_matrix(rows, 2);
  for (Index t = 0; t < rows; ++t) {
    for (double& value : series.row(t))
      value += 20 + real(t) / 10 + 4 * std::sin(real(t) * std::numbers::pi / 6);
  }
  return series;
}

ForecasterOptions staged() {
  return {.ridge = 0.1,
          .power = 0,
          .trend = Trend::damped,
          .period = 12,
          .confine = true,
          .fill_gaps = true};
}

TEST(Stream, StepsDevicesAndCellsWithoutAllocating) {
  const Vector x{0, 1, 2, 3, 4, 5};
  const std::vector<Activation> two{"sin", Activation::from_samples(x, x)};
  const Esn device(
      {.units = 13, .activation = two, .mix = Vector{0.4}, .state_noise = 0.1, .state_bits = 5});
  const Matrix inputs = random_matrix(20, 6);
  for (const ReservoirPtr& reservoir :
       {device.with({}), Es2n({.units = 19}).with({}), EulerNetwork({.units = 13}).with({}),
        Lif({.units = 13}).with({}),
        Local(device.with({}), {2, 1, {2, 3}, {Edge::open}}).with({})}) {
    Stream stream(restore_network(reservoir->build(6)->store()));
    Matrix features(20, stream.network()->sizes().features);
    const Index before = allocations();
    for (Index t = 0; t < 20; ++t)
      std::ranges::copy(stream.step(inputs.row(t)), features.row(t).begin());
    EXPECT_EQ(allocations(), before);
    EXPECT_EQ(features, reservoir->run(inputs));
  }
}

TEST(Stages, UndoWhatTheyDo) {
  const Matrix series = monthly(60);
  const ConstView views[] = {series};
  const forecasting::Roles roles(staged(), 2);
  const forecasting::Stages fitted({staged(), roles}, views);
  const forecasting::Stages stages({staged(), roles}, fitted.store());
  Vector memory = stages.start(series);
  Moments left;
  for (Index t = 0; t < series.rows(); ++t) {
    Vector row(series.row(t).begin(), series.row(t).end());
    stages.forward(row, memory);
    left.add(row[0]);
    Vector back = row;
    stages.invert(back, memory);
    EXPECT_LT(largest_difference(as_row(back), series.slice_rows(t, 1)), 1e-12);
    stages.advance(row, memory);
  }
  EXPECT_NEAR(left.deviation(), 1, 1e-12);
}

TEST(ForecastStream, StepsWithoutAllocatingToWhereAHistoryLeads) {
  Matrix series = monthly(100);
  series(80, 1) = not_a_number;
  const Forecaster plain(Esn({.units = 12}), {.ridge = 0.1, .direct_steps = 3, .fill_gaps = true});
  const std::vector members{Forecaster(Esn({.units = 9}), staged()), plain,
                            plain.with({{"seed", 1}})};
  const Forecaster model = Forecaster::average(members, 1).fit(series.slice_rows(0, 60));
  series(90, 0) = -1;  // which the member with logarithms cannot read
  ForecastStream live = model.stream();
  const Index before = allocations();
  for (Index t = 60; t < 100; ++t) live.step(series.row(t));
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(live.forecast(7), model.forecast(7, {series}));
  EXPECT_EQ(ModelFile::of(live).as<ForecastStream>().forecast(7), live.forecast(7));
}

TEST(ForecastStream, FiltersWithoutAllocating) {
  Matrix series = systems::lorenz(200);
  for (Random random(0, Purpose::trajectory); double& value : series)
    value += 0.1 * random.normal();
  const Matrix truth = systems::lorenz(200);
  series(180, 1) = not_a_number;
  const Forecaster model =
      Forecaster(Embedding({.units = 2, .order = 2}), {.filter = true, .fill_gaps = true})
          .fit(series.slice_rows(0, 160));
  ForecastStream live = model.stream();
  const Index before = allocations();
  for (Index t = 160; t < 200; ++t) live.step(series.row(t));
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(ModelFile::of(live).as<ForecastStream>().sample(3, 2), live.sample(3, 2));
  EXPECT_NEAR(model.smooth(series)(180, 1), truth(180, 1), 0.2);
}

TEST(ForecastStream, ACopyCarriesOnByItself) {
  const Matrix series = monthly(70);
  const Forecaster model = Forecaster(Esn({.units = 9}), staged()).fit(series.slice_rows(0, 60));
  const ForecastStream waiting = model.stream();
  const Matrix expected = ForecastStream(waiting).run(series.slice_rows(60, 10));
  EXPECT_EQ(waiting.forecast(1), Matrix(expected.slice_rows(0, 1)));
}

TEST(Backtest, ForecastsAsTheHistoryUpToEachOriginWould) {
  const Matrix series = monthly(90);
  const ConstView views[] = {series};
  Forecaster model(Esn({.units = 9}), staged());
  const Backtest tested = backtest(model, views, {.horizon = 4, .origins = 5, .refits = 1});
  model.fit(series.slice_rows(0, tested.origins.front()));
  for (size_t i = 0; i < tested.origins.size(); ++i)
    EXPECT_EQ(tested.forecasts[i], model.forecast(4, {series.slice_rows(0, tested.origins[i])}));
}

TEST(RegressionStream, StepsWithoutAllocatingToWhatPredictGives) {
  const Matrix x = random_matrix(90, 2);
  for (const bool feedback : {false, true}) {
    const Regressor model =
        Regressor(Esn({.units = 9}), {.feedback = feedback}).fit(x, monthly(90));
    RegressionStream live = model.stream();
    Matrix outputs(90, 2);
    const Index before = allocations();
    for (Index t = 0; t < 90; ++t) std::ranges::copy(live.step(x.row(t)), outputs.row(t).begin());
    EXPECT_EQ(allocations(), before);
    EXPECT_EQ(outputs, model.predict(x));
  }
}

TEST(Regressor, ALatePieceCostsNoMoreAndCopiesGoTheirOwnWay) {
  const Matrix x = random_matrix(400, 1);
  Regressor model(Esn({.units = 5}), {.ridge = 0.1});
  const auto add = [&](Regressor& to, Index first) {
    const Index before = allocations();
    to.partial_fit(x.slice_rows(first, 2), x.slice_rows(first, 2));
    return allocations() - before;
  };
  std::vector<Index> costs;
  for (Index first = 0; first < 398; first += 2) costs.push_back(add(model, first));
  EXPECT_LE(costs.back(), costs[5]);
  Regressor other = model;
  add(other, 0);
  add(model, 398);
  EXPECT_EQ(model.predict(x), Regressor(model).fit(x, x).predict(x));
  EXPECT_NE(model.predict(x), other.predict(x));
}

TEST(Classifier, AWeightIsSoManyCopies) {
  const Matrix rows = random_matrix(60, 2);
  std::vector<ConstView> once, repeated;
  std::vector<Index> labels, repeated_labels;
  Vector weights;
  for (Index i = 0; i < 12; ++i) {
    once.push_back(rows.slice_rows(5 * i, 5));
    labels.push_back(i % 2);
    weights.push_back(real(i % 3));
    repeated.insert(repeated.end(), i % 3, once.back());
    repeated_labels.insert(repeated_labels.end(), i % 3, i % 2);
  }
  Classifier model(Esn({.units = 6}));
  const Matrix expected = model.fit(repeated, repeated_labels).probabilities(once);
  EXPECT_EQ(model.fit(once, labels, weights).probabilities(once), expected);
}

TEST(Stack, GivesLayersThatShareASeedTheirOwn) {
  const auto esn = std::make_shared<Esn>(EsnOptions{.units = 4});
  const Stack stack({esn, esn, std::make_shared<Local>(esn, 1, 0)}, Stack::Layout::parallel);
  const Matrix inputs = random_matrix(5, 1);
  const Matrix features = stack.run(inputs);
  const auto layer = [&](Index i) { return features.view().slice_cols(4 * i, 4); };
  EXPECT_EQ(Matrix(layer(0)), esn->run(inputs));
  for (Index i = 0; i < 3; ++i) EXPECT_GT(largest_difference(layer(i), layer((i + 1) % 3)), 0.1);
  EXPECT_EQ(make_reservoir(stack.settings())->run(inputs), features);
}

}  // namespace
}  // namespace millpond::testing
