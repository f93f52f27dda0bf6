#include "parts/seasonal_profile.hpp"

#include <algorithm>
#include <numbers>

#include "base/checks.hpp"
#include "base/statistics.hpp"

namespace millpond {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// Plain arithmetic; std::complex's product checks for infinities and is several times slower.
std::complex<double> rotated(std::complex<double> z, std::complex<double> by) {
  return {z.real() * by.real() - z.imag() * by.imag(), z.real() * by.imag() + z.imag() * by.real()};
}

}  // namespace

Vector less_moving_average(std::span<const double> values, Index period) {
  const Index count = std::ssize(values);
  // Gaps take the last value, for the average only.
  Vector filled(values.begin(), values.end());
  hold_gaps(as_column(filled));
  Vector sums{0};
  for (const double value : filled) sums.push_back(sums.back() + value);
  const Index half = period / 2;
  Vector result(count, not_a_number);
  for (Index t = half; t < count - half; ++t) {
    const double half_ends = period % 2 == 0 ? (filled[t - half] + filled[t + half]) / 2 : 0;
    result[t] = values[t] - (sums[t + half + 1] - sums[t - half] - half_ends) / real(period);
  }
  return result;
}

std::complex<double> fourier_mean(std::span<const double> values, double frequency) {
  const std::complex<double> step = std::polar(1.0, -turn * frequency);
  std::complex<double> phase = 1;
  std::complex<double> sum;
  double count = 0;
  for (const double value : values) {
    if (!std::isnan(value)) {
      sum += value * phase;
      ++count;
    }
    phase = rotated(phase, step);
  }
  return sum / std::max(count, 1.0);
}

Index harmonics_for(double period) {
  return std::min<Index>(static_cast<Index>(period / 2), period < 200 ? 42 : 16);
}

void fit_seasonal_profile(std::span<const double> values, double period, std::span<double> terms) {
  Vector rest = less_moving_average(values, std::lround(period));
  const Index harmonics = std::ssize(terms) / 2;
  // The harmonics are orthogonal only over whole cycles without gaps; passes over what is left make
  // up for that.
  std::ranges::fill(terms, 0.0);
  const Vector detrended = rest;
  for (int pass = 0; pass < 3; ++pass) {
    for (Index k = 0; k < harmonics; ++k) {
      const double share = 2 * real(k + 1) == period ? 1 : 2;
      const std::complex<double> mean = fourier_mean(rest, real(k + 1) / period);
      terms[2 * k] += share * mean.real();
      terms[2 * k + 1] -= share * mean.imag();
    }
    for (Index t = 0; t < std::ssize(rest); ++t)
      rest[t] = detrended[t] - seasonal_value(terms, period, real(t));
  }
  for (Index k = 0; k < harmonics; ++k) {
    double noise = 0;
    for (const double offset : {-0.5, -0.3, 0.3, 0.5})
      noise += std::norm(fourier_mean(rest, (real(k + 1) + offset) / period));
    const double power = terms[2 * k] * terms[2 * k] + terms[2 * k + 1] * terms[2 * k + 1];
    const double kept = power > 0 ? std::max(0.0, 1 - noise / power) : 0;
    terms[2 * k] *= kept;
    terms[2 * k + 1] *= kept;
  }
}

double seasonal_value(std::span<const double> terms, double period, double step) {
  const std::complex<double> first = std::polar(1.0, turn * std::fmod(step, period) / period);
  std::complex<double> phase = first;
  double sum = 0;
  for (size_t k = 0; k < terms.size(); k += 2, phase = rotated(phase, first)) {
    sum += terms[k] * phase.real() + terms[k + 1] * phase.imag();
  }
  return sum;
}

}  // namespace millpond
