#include <atomic>
#include <numeric>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "support.hpp"

namespace millpond::testing {
namespace {

TEST(Random, IsPhilox) {
  // numpy.random.Philox(key=[7, 3], counter=[0, 0, 0, 2]).random_raw(5)
  Random random(7, Purpose::bias, 2);
  for (const std::uint64_t expected :
       {0x5bf5d9c6fd1f03c7ULL, 0x3ba5d7bd0f561594ULL, 0x3a4c8c6fc860448fULL, 0xda95965e74d660b5ULL,
        0x1fc9750a385b28efULL})
    EXPECT_EQ(random.bits(), expected);
}

TEST(Random, HasTheRightMoments) {
  Random random(1, Purpose::trial);
  constexpr Index draws = 100'000;
  double normal_squares = 0, failures = 0;
  for (Index i = 0; i < draws; ++i) {
    normal_squares += std::pow(random.normal(), 2);
    failures += real(random.failures(0.2));
  }
  EXPECT_NEAR(normal_squares / draws, 1, 0.02);
  EXPECT_NEAR(failures / draws, 4, 0.06);
}

TEST(Threads, RunEachTaskOnce) {
  const ThreadLimit limit(4);
  std::vector<int> runs(1000);
  parallel_for(1000, [&](Index i) { runs[i] += static_cast<int>(available_threads()); });
  EXPECT_EQ(runs, std::vector<int>(1000, 1));
}

TEST(Threads, StopAtTheFirstFailure) {
  const ThreadLimit limit(3);
  const auto fail_or_spin = [last = available_threads() - 1](Index i) {
    require(i != last, "the last failed");
    while (true) checkpoint();
  };
  EXPECT_TRUE(refuses([&] { parallel_for(100, fail_or_spin); }, "the last failed"));
}

TEST(Threads, StopWhenTheCallerIsInterrupted) {
  const ThreadLimit limit(3);
  int polls = 0;
  const Interruptible watch([&] { require(++polls < 50, "interrupted"); });
  EXPECT_TRUE(refuses(
      [] {
        parallel_for(3, [](Index) {
          while (true) checkpoint();
        });
      },
      "interrupted"));
}

TEST(Encoding, RoundTripsEveryType) {
  const Value value{{"none", Value()},
                    {"flag", true},
                    {"whole", -5},
                    {"real", 0.1},
                    {"text", "é"},
                    {"array", random_matrix(2, 3)},
                    {"indices", Integers{1, 2}},
                    {"list", Value::List{1, "a"}}};
  const Value back = from_cbor(to_cbor(value));
  EXPECT_EQ(back.describe(), value.describe());
  EXPECT_EQ(back["array"].matrix(), value["array"].matrix());
  EXPECT_EQ(back["indices"].integers(), value["indices"].integers());
  EXPECT_EQ(crc32("123456789"), 0xCBF43926);
}

TEST(Encoding, RefusesWhatCouldExhaustTheParser) {
  EXPECT_TRUE(refuses([] { from_cbor(std::string(1'000'000, '\x81')); }, "nested"));
  EXPECT_TRUE(refuses([] { from_cbor(std::string(1'000'000, '\x7f')); }, "indefinite"));
  EXPECT_TRUE(refuses([] { from_cbor("\x9b\x7f\xff\xff\xff\xff\xff\xff\xff"); }, "too soon"));
}

TEST(Files, ReplaceThroughALinkAndKeepPermissions) {
  namespace fs = std::filesystem;
  const fs::path folder = scratch_folder();
  write_file(folder / "real", "old");
  fs::permissions(folder / "real", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(read_file(folder / "real"), "new");
  EXPECT_EQ(fs::status(folder / "real").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THROW(write_file(folder / "absent" / "file", ""), fs::filesystem_error);
}

TEST(SpectralRadius, MatchesDenseEigenvalues) {
  for (Seed seed = 0; seed < 12; ++seed) {
    const auto topology = seed % 2 == 0 ? Topology::random : Topology::erdos_renyi;
    const SparseMatrix a =
        Esn({.units = 40 + 15 * seed, .spectral_radius = 1.0, .topology = topology, .seed = seed})
            .weights(1)
            .recurrent;
    EXPECT_NEAR(largest_eigenvalue_modulus(a.to_dense()), 1, 1e-8);
  }
}

TEST(SpectralRadius, IsExactWithoutLoopsAndOnOneLoop) {
  EXPECT_EQ(spectral_radius(SparseMatrix::from_dense(Matrix{{0, 5, 7}, {0, 0, 9}, {0, 0, 0}})), 0);
  EXPECT_DOUBLE_EQ(
      spectral_radius(SparseMatrix::from_dense(Matrix{{0, 1, 0}, {0, 0, -2}, {4, 0, 0}})), 2);
}

}  // namespace
}  // namespace millpond::testing
