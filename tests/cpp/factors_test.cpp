#include "base/linalg.hpp"
#include "base/tall_factors.hpp"
#include "parts/readout/gram_solvers.hpp"
#include "parts/readout/sketch.hpp"
#include "parts/readout/solve.hpp"
#include "support.hpp"

namespace millpond::testing {
namespace {

TEST(Threads, ChangeNoBitOfAQrFactor) {
  const Matrix rows = random_matrix(130, 620);
  const auto factor_on = [&](Index threads) {
    const ThreadLimit limit(threads);
    Matrix lower(rows.cols(), rows.cols());
    fold_into_qr(lower, rows);
    return lower;
  };
  EXPECT_EQ(factor_on(1), factor_on(3));
}

TEST(Threads, LeaveALongDecompositionWhenInterrupted) {
  const Matrix square = random_matrix(900, 900);
  const Interruptible stop([] { throw std::range_error("stopped"); });
  EXPECT_THROW(svd(square), std::range_error);
}

TEST(Sketch, GivesTheAnswerOfQrWhereFewDirectionsCount) {
  const Matrix series = systems::lorenz(6501);
  for (const double radius : {0.3, 3.0}) {
    const Matrix states =
        Esn({.units = 700, .spectral_radius = radius, .input_scaling = 0.01}).run(series);
    Examples examples({6500, 700, 3, true}, [&](Examples::Sink& sink) {
      sink.append(6500, [&](Index first, View features, View targets) {
        copy(states.slice_rows(first, features.rows), features);
        copy(series.slice_rows(first + 1, features.rows), targets);
      });
    });
    EXPECT_EQ(choose_sketch(examples, 1e-3).fold > 1, radius < 1);
    const auto refined = solve_by_refinement(examples, 1e-3);
    ASSERT_TRUE(refined);
    EXPECT_LT(largest_difference(refined->weights(),
                                 solve_factor(QrFactor::of(examples), 1e-3).weights()),
              1e-8);
  }
}

}  // namespace
}  // namespace millpond::testing
