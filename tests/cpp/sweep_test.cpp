#include "base/files.hpp"
#include "support.hpp"

namespace millpond::testing {
namespace {

Study small_study() {
  return {.trials = 4,
          .measures = {"curvature", "entropy", "histogram"},
          .protocol = "tutorial",
          .settings = {{"training_steps", 300}, {"forecast_steps", 100}},
          .grid = {{"activation", Value::List{"swish", "rrelu"}}, {"units", Value::List{20, 40}}}};
}

TEST(Grid, GivesTheSameBitsOnAnyNumberOfThreads) {
  const auto values_on = [](Index threads) {
    const ThreadLimit limit(threads);
    std::vector<Vector> values;
    for (const GridResult& result : Grid(small_study()).run()) values.push_back(result.values);
    return values;
  };
  EXPECT_EQ(values_on(1), values_on(3));
}

TEST(Sweep, ResumesOnThreadsAndLocksItsFolder) {
  const auto folder = scratch_folder();
  const ThreadLimit limit(3);
  Sweep(small_study(), folder / "whole").run();
  {
    Sweep stopped(small_study(), folder / "resumed");
    EXPECT_TRUE(refuses([&] { stopped.run([](Index done, Index) { require(done < 5, "stop"); }); },
                        "stop"));
    EXPECT_GE(stopped.trials_done(), 5);
    EXPECT_TRUE(refuses([&] { const Sweep second(small_study(), folder / "resumed"); },
                        "another sweep is running"));
  }
  Sweep(small_study(), folder / "resumed").run();
  for (const char* name : {"journal.bin", "trials.csv", "summary.csv", "histogram.csv"}) {
    EXPECT_EQ(read_file(folder / "resumed" / name), read_file(folder / "whole" / name));
  }
}

}  // namespace
}  // namespace millpond::testing
