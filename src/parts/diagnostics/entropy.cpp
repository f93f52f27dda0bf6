#include <algorithm>
#include <numbers>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "base/vector_ops.hpp"
#include "millpond/parts/diagnostics.hpp"

namespace millpond {
namespace {

// On a circle of length L that leaves the points 8 deviations apart at the join, G is a Fourier
// series, and the double sum becomes (1/L) [N² + 2 Σ_k exp(−(ω_k σ)²/2) |Σ_i exp(√−1 ω_k r_i)|²].
// That costs N rather than N² terms per harmonic, and is cut off where the weights fall below
// 1e-12.
double entropy_of_row(std::span<const double> row, Vector& angles, Vector& work) {
  constexpr double relative_width = 0.3;
  constexpr double last_frequency = 7.5;
  if (!all_finite(row)) return not_a_number;
  double low = row[0];
  double high = row[0];
  double sum = 0;
  for (const double value : row) {
    low = std::min(low, value);
    high = std::max(high, value);
    sum += value;
  }
  const double range = high - low;
  if (!(range > 0) || !std::isfinite(sum + range)) return not_a_number;

  // From here on, lengths are in units of the range.
  const double count = real(row.size());
  const double mean = std::clamp(sum / count, low, high);
  const double per_range = 1 / std::max(range, std::numeric_limits<double>::min());
  std::ranges::transform(row, angles.begin(),
                         [&](double value) { return (value - mean) * per_range; });
  const double width = std::max(relative_width * norm(angles), 0.1) / std::sqrt(count);
  const double length = 1 + 8 * width;
  const double frequency = 2 * std::numbers::pi / length;
  const auto harmonics = static_cast<Index>(last_frequency / (frequency * width));
  scale(frequency, angles);
  work.resize((2 * kernels::widest_vector + 1) * harmonics);
  kernels::active().harmonic_powers(angles.data(), std::ssize(angles), harmonics,
                                    work.data() + harmonics, work.data());

  const double decay = std::exp(-0.5 * std::pow(frequency * width, 2));
  double total = 0;
  double weight = 1;     // decay^(k²)
  double ratio = decay;  // decay^(2k + 1)
  for (Index k = 0; k < harmonics; ++k, ratio *= decay * decay) {
    weight *= ratio;
    total += weight * work[k];
  }
  return -std::log((1 + 2 * total / (count * count)) / (length * range));
}

}  // namespace

Vector state_entropy(ConstView states) {
  require(states.cols >= 1, "states must have at least one column");
  if (states.rows > 0 && !all_finite(states.row(0))) {
    const Matrix measured = measured_columns(states);
    if (measured.cols() > 0 && measured.cols() < states.cols) return state_entropy(measured);
  }
  Vector entropies(states.rows);
  Vector angles(states.cols);
  Vector work;
  in_pieces(states.rows, 64, [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t)
      entropies[t] = entropy_of_row(states.row(t), angles, work);
  });
  return entropies;
}

}  // namespace millpond
