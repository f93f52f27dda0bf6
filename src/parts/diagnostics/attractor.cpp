#include <algorithm>
#include <numbers>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "millpond/parts/diagnostics.hpp"
#include "parts/seasonal_profile.hpp"

namespace millpond {
namespace {

constexpr Index fewest_rows = 256;

void require_long_run(std::string_view name, ConstView series) {
  require(series.rows >= fewest_rows && series.cols > 0, name, " must have at least ", fewest_rows,
          " rows, got ", series.rows);
  require_finite(name, series);
}

/// After Grassberger and Procaccia: how the share of close pairs grows with distance, between the
/// closest 0.1% and 2%. Points are spread evenly, so that few pairs are close merely in time.
double correlation_dimension(ConstView series) {
  const Index count = std::min<Index>(series.rows, 2000);
  Vector squares;
  for (Index i = 0; i < count; ++i) {
    checkpoint();
    const auto a = series.row(i * series.rows / count);
    for (Index j = 0; j < i - 10; ++j) {
      const auto b = series.row(j * series.rows / count);
      double& sum = squares.emplace_back();
      for (Index c = 0; c < series.cols; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
    }
  }
  const auto far = squares.begin() + std::ssize(squares) / 50;
  const auto near = squares.begin() + std::ssize(squares) / 1000;
  std::ranges::nth_element(squares, far);
  std::nth_element(squares.begin(), near, far);
  return *near > 0 ? 2 * std::log(20.0) / std::log(*far / *near) : 0;
}

/// Welch's estimate with a Hann window, summing to 1.
Vector power_spectrum(const Vector& values) {
  constexpr Index most_segments = 200;
  const double mean = Moments(values).mean();
  const Index hop = std::max(fewest_rows / 2, std::ssize(values) / most_segments);
  Vector powers(fewest_rows / 2);
  Vector segment(fewest_rows);
  double total = 0;
  for (Index first = 0; first + fewest_rows <= std::ssize(values); first += hop) {
    checkpoint();
    for (Index t = 0; t < fewest_rows; ++t) {
      segment[t] = (values[first + t] - mean) *
                   std::pow(std::sin(std::numbers::pi * real(t) / fewest_rows), 2);
    }
    for (Index k = 0; k < std::ssize(powers); ++k) {
      const double power = std::norm(fourier_mean(segment, real(k) / fewest_rows));
      powers[k] += power;
      total += power;
    }
  }
  for (double& power : powers) power = total > 0 ? power / total : 0;
  return powers;
}

}  // namespace

AttractorStatistics attractor_statistics(ConstView series) {
  require_long_run("series", series);
  AttractorStatistics result{{}, {}, correlation_dimension(series)};
  for (const Moments& column : column_moments(series)) {
    result.means.push_back(column.mean());
    result.deviations.push_back(column.deviation());
  }
  return result;
}

AttractorDistance attractor_distance(ConstView run, ConstView truth) {
  constexpr Index levels = 1000;
  require_long_run("run", run);
  require_long_run("truth", truth);
  require_channels("run", run, truth.cols);
  AttractorDistance distance{0, 0};
  for (Index c = 0; c < truth.cols; ++c) {
    Vector ours = column_of(run, c);
    Vector theirs = column_of(truth, c);
    const Vector our_powers = power_spectrum(ours);
    const Vector their_powers = power_spectrum(theirs);
    double squares = 0;
    for (size_t k = 0; k < our_powers.size(); ++k)
      squares += std::pow(std::sqrt(our_powers[k]) - std::sqrt(their_powers[k]), 2);
    distance.spectrum += std::sqrt(squares / 2) / real(truth.cols);

    std::ranges::sort(ours);
    std::ranges::sort(theirs);
    double moved = 0;
    for (Index k = 0; k < levels; ++k) {
      moved += std::abs(ours[(2 * k + 1) * run.rows / (2 * levels)] -
                        theirs[(2 * k + 1) * truth.rows / (2 * levels)]) /
               levels;
    }
    if (moved > 0) distance.distribution += moved / Moments(theirs).deviation() / real(truth.cols);
  }
  return distance;
}

}  // namespace millpond
