#include <fstream>

#include "base/control_group.hpp"
#include "base/parallel.hpp"
#include "experiments/tuning/regimes/regime.hpp"
#include "support.hpp"

namespace millpond::testing {
namespace {

/// Highest where x is 0.3 and the shape is "round". It knows nothing of time series.
class Hill final : public Objective {
 public:
  const Space& space() const override { return space_; }
  std::vector<Value> first_guesses() const override { return {{{"shape", "flat"}}}; }
  Trial evaluate(const Value& settings, std::optional<double>) const override {
    while (is_endless && settings["shape"].text() == "round") checkpoint();
    const Value* x = settings.find("x");
    return {settings, Trial::Status::ok, x != nullptr ? -std::abs(x->number() - 0.3) : -1};
  }

  bool is_endless = false;

 private:
  Space space_{{{.name = "shape", .choices = {"flat", "round"}},
                {.name = "x", .only_with = {"shape", {"round"}}}},
               {}};
};

TEST(Search, ClimbsAHillFromItsFirstGuess) {
  const SearchResult found = search(Hill(), {.trials = 32, .batch = 4});
  EXPECT_EQ(found.trials.front().settings.find("x"), nullptr);
  EXPECT_GT(std::ranges::max(found.trials, {}, &Trial::score).score, -0.01);
}

TEST(Search, DropsTrialsThatOutlastItsSeconds) {
  Hill endless;
  endless.is_endless = true;
  EXPECT_EQ(search(endless, {.seconds = 0.05}).trials.size(), 1U);
}

TEST(Regimes, SuitExactMeasuredAndStatisticalSeries) {
  const Matrix exact = systems::lorenz(700);
  Matrix measured = random_matrix(700, 3);
  for (Index k = 0; k < exact.size(); ++k)
    measured.data()[k] = exact.data()[k] + 0.05 * measured.data()[k];
  const auto suited = [](ConstView series, std::optional<Index> horizon) {
    const tuning::Problem problem({&series, 1}, {.horizon = horizon});
    const auto dynamics = tuning::measured_dynamics(problem);
    return std::tuple(tuning::exact_dynamics(problem).has_value(), dynamics.has_value(),
                      dynamics && dynamics->plan.horizon);
  };
  EXPECT_TRUE(std::get<0>(suited(exact, {})));
  EXPECT_EQ(suited(measured, 5), std::tuple(false, true, true));
  EXPECT_EQ(suited(random_matrix(100, 1), 5), std::tuple(false, false, false));
}

TEST(Tune, SearchesWhatTheKindOffersAndWhatIsWished) {
  const Tuning best =
      tune(systems::henon(200),
           {.trials = 8, .reservoir = std::make_shared<Nvar>(), .settings = {{"stride", 1}}});
  std::vector<std::string> names;
  for (const NamedNumber& share : best.search.importance) names.push_back(share.name);
  EXPECT_EQ(std::ranges::count(names, "delays"), 1);
  EXPECT_EQ(std::ranges::count(names, "stride") + std::ranges::count(names, "activation"), 0);
}

TEST(Runaway, AllowsATrendButNoFasterThanTheDataLeft) {
  const auto test = forecasting::Runaway::after(as_column(Vector{1, -20, not_a_number}),
                                                Scaling::identity(1), 100);
  EXPECT_EQ(std::tuple(test.is_at(59, 0), test.is_at(61, 0), test.is_at(61, 5),
                       test.is_at(infinity, 900)),
            std::tuple(false, true, false, true));
}

TEST(Registry, KeepsItsOwnKinds) {
  EXPECT_TRUE(refuses([] { register_reservoir(ReservoirKind::of<Nvar>()); }, "built in"));
  EXPECT_TRUE(refuses([] { make_reservoir({{"kind", "springs"}}); }, "kind of reservoir"));
}

TEST(GroupLimits, AreTheLeastOfAGroupAndItsAncestorsInEitherVersion) {
  const auto limits_of = [](std::initializer_list<std::pair<const char*, const char*>> files) {
    const std::filesystem::path root = scratch_folder();
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root / name).parent_path());
      std::ofstream(root / name) << text << '\n';
    }
    const GroupLimits limits = GroupLimits::read(root);
    return std::pair(limits.memory_bytes, limits.cores);
  };
  EXPECT_EQ(limits_of({}), std::pair(infinity, infinity));
  EXPECT_EQ(limits_of({{"proc/self/cgroup", "0::/slurm/job:7"},
                       {"sys/fs/cgroup/slurm/memory.max", "4000"},
                       {"sys/fs/cgroup/slurm/cpu.max", "max 100000"},
                       {"sys/fs/cgroup/slurm/job:7/memory.max", "max"},
                       {"sys/fs/cgroup/slurm/job:7/cpu.max", "150000 100000"}}),
            std::pair(4000.0, 1.5));
  EXPECT_EQ(limits_of({{"proc/self/cgroup", "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc"},
                       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "900"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            std::pair(900.0, 2.0));
}

}  // namespace
}  // namespace millpond::testing
