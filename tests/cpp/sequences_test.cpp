#include "parts/readout/leave_one_out.hpp"
#include "support.hpp"

namespace millpond::testing {
namespace {

TEST(LeavingOneOut, MatchesRefittingWithoutEachRow) {
  for (const Index features : {5, 90}) {
    const Matrix both = random_matrix(70, features + 2);
    const Matrix x(both.view().slice_cols(0, features)), y(both.view().slice_cols(features, 2));
    Vector weights;
    for (Index i = 0; i < 70; ++i) weights.push_back(real(1 + i % 3));
    const CrossValidated found = fit_leaving_one_out(x, y, weights, 0.3);
    EXPECT_LT(largest_difference(found.readout.predict(x),
                                 fit_readout(x, y, {0.3}, as_column(weights)).predict(x)),
              1e-9);
    for (const Index row : {0, 40, 69}) {
      Vector without = weights;
      without[row] = 0;
      const Readout refitted = fit_readout(x, y, {0.3}, as_column(without));
      EXPECT_LT(largest_difference(found.left_out.slice_rows(row, 1),
                                   refitted.predict(x.slice_rows(row, 1))),
                1e-8);
    }
  }
}

TEST(Threads, LeaveMultiscaleModelsUnchanged) {
  const Matrix series = systems::lorenz(1500);
  std::vector<ConstView> sequences;
  Matrix heights(12, 1);
  for (Index i = 0; i < 12; ++i) {
    sequences.push_back(series.slice_rows(100 * i, i == 0 ? 1 : 90 + 20 * i));
    heights(i, 0) = series(100 * i, 2);
  }
  const auto fitted = [&](Index threads) {
    const ThreadLimit limit(threads);
    return ModelFile::of(SequenceRegressor(Multiscale({.units = 48})).fit(sequences, heights))
               .to_bytes() +
           ModelFile::of(Detector({.span = 48}).fit(series.slice_rows(0, 300))).to_bytes();
  };
  EXPECT_EQ(fitted(1), fitted(2));
}

TEST(DetectionStream, StepsWithoutAllocatingAsItRuns) {
  Matrix series = systems::lorenz(800);
  series(650, 1) = not_a_number;
  series(780, 0) = 500;
  const Detector detector = Detector().fit(series.slice_rows(0, 600));
  auto live = ModelFile::of(detector.stream()).as<DetectionStream>();
  Vector scores(200);
  const Index before = allocations();
  for (Index t = 0; t < 200; ++t) scores[t] = live.step(series.row(600 + t));
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(scores, detector.stream(series.slice_rows(0, 600)).run(series.slice_rows(600, 200)));
  EXPECT_GT(scores[180], 3 * scores[179]);
}

}  // namespace
}  // namespace millpond::testing
