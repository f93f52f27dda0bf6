#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <functional>
#include <string>

#include "base/checks.hpp"
#include "millpond/millpond.hpp"

namespace millpond::testing {

/// How many times this thread has called operator new.
Index allocations();

inline Matrix random_matrix(Index rows, Index cols, Seed seed = 0) {
  Random random(seed, Purpose::trial, rows * 1000 + cols);
  Matrix matrix(rows, cols);
  for (double& value : matrix) value = random.uniform(-1, 1);
  return matrix;
}

/// Infinite if the shapes differ or either holds NaN.
inline double largest_difference(ConstView a, ConstView b) {
  if (a.rows != b.rows || a.cols != b.cols) return infinity;
  double largest = 0;
  for (Index r = 0; r < a.rows; ++r) {
    for (Index c = 0; c < a.cols; ++c) {
      const double difference = std::abs(a(r, c) - b(r, c));
      largest = std::isnan(difference) ? infinity : std::max(largest, difference);
    }
  }
  return largest;
}

inline ::testing::AssertionResult refuses(const std::function<void()>& call,
                                          std::string_view words) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    if (std::string_view(error.what()).contains(words)) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "it said: " << error.what();
  }
  return ::testing::AssertionFailure() << "it did not throw";
}

/// An empty folder for the running test.
inline std::filesystem::path scratch_folder() {
  const auto folder = std::filesystem::current_path() / "scratch" /
                      ::testing::UnitTest::GetInstance()->current_test_info()->name();
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  return folder;
}

}  // namespace millpond::testing
