#pragma once

#include <complex>
#include <span>

#include "millpond/base/matrix.hpp"

// A fixed season as a Fourier series. NaN is a missing value throughout.

namespace millpond {

/// The values less their centred moving average over one period; NaN near the ends.
Vector less_moving_average(std::span<const double> values, Index period);

/// The mean of values[t] exp(−2π√−1 frequency t).
std::complex<double> fourier_mean(std::span<const double> values, double frequency);

Index harmonics_for(double period);

/// Fills `terms` with a cosine and a sine coefficient for each harmonic. Each is shrunk toward zero
/// by the noise at neighbouring frequencies.
void fit_seasonal_profile(std::span<const double> values, double period, std::span<double> terms);

double seasonal_value(std::span<const double> terms, double period, double step);

}  // namespace millpond
