#include <thread>

#include "support.hpp"

namespace millpond::testing {
namespace {

TEST(Streams, AllocateNothingPerStep) {
  const auto esn = std::make_shared<Esn>(EsnOptions{.units = 20, .activation = "rrelu"});
  const Stack reservoir(
      {esn, std::make_shared<Local>(esn, 2, 1), std::make_shared<Nvar>(NvarOptions{.order = 1})},
      Stack::Layout::chain);
  Stream stream(reservoir.build(2));
  OnlineRegressor learner(reservoir, 2, 2, {.forgetting = 0.9}, true);
  const Vector row{0.1, 0.2};
  const Index before = allocations();
  for (int step = 0; step < 50; ++step) {
    stream.step(row);
    learner.step(row, row);
  }
  EXPECT_EQ(allocations(), before);
}

TEST(Threads, ChangeNoBitOfAClassifierOrASearch) {
  const Matrix series = systems::lorenz(700);
  std::vector<ConstView> sequences;
  std::vector<Index> labels;
  for (Index first = 0; first < series.rows(); first += 10) {
    sequences.push_back(series.slice_rows(first, 5 + first % 6));
    labels.push_back(series(first, 0) > 0 ? 1 : 0);
  }
  const auto results_on = [&](Index threads) {
    const ThreadLimit limit(threads);
    return std::tuple(
        Classifier(Esn({.units = 10})).fit(sequences, labels).probabilities(sequences),
        tune(series.slice_rows(0, 400), {.units = 20, .trials = 16}).model.forecast(9),
        tune(random_matrix(70, 1), {.units = 30, .trials = 16, .horizon = 3}).model.forecast(9));
  };
  EXPECT_EQ(results_on(1), results_on(3));
}

TEST(Threads, ShareARegressorThatIsYetToBeSolved) {
  const Matrix x = random_matrix(200, 2);
  Regressor model(Esn({.units = 10}), {.ridge = 1e-3, .warmup = 5, .standardise = false});
  const Matrix expected = Regressor(model).fit(x, x).predict(x);
  model.partial_fit(x.slice_rows(0, 80), x.slice_rows(0, 80))
      .partial_fit(x.slice_rows(80, 120), x.slice_rows(80, 120));
  const auto check = [&] { EXPECT_LT(largest_difference(model.predict(x), expected), 1e-10); };
  const std::jthread first(check), second(check);
}

TEST(Diagnostics, FindTheMemoryOfADelayLine) {
  const Matrix inputs = random_matrix(2000, 1);
  const Matrix states = Nvar({.delays = 4, .order = 1}).run(inputs);
  // Not exact: one ridge serves all delays, and the polynomials are fitted to all the inputs.
  EXPECT_NEAR(memory_capacity(states, inputs, 5)[2], 1, 1e-5);
  EXPECT_NEAR(processing_capacity(states, inputs, 5, 2)[0], 4, 1e-4);
  EXPECT_NEAR(effective_rank(states), 4, 0.01);
}

TEST(Systems, StartWhereTheyStartedBefore) {
  for (const std::string_view name : systems::names()) {
    const Matrix longer = systems::generate(name, 12).rows;
    EXPECT_EQ(systems::generate(name, 5).rows, Matrix(longer.slice_rows(0, 5))) << name;
  }
}

}  // namespace
}  // namespace millpond::testing
