#pragma once

#include <span>

#include "millpond/parts/reservoir.hpp"

// What a reservoir's states say about it. States are (time, units), and may as well have been
// measured on a physical system: a column that is all NaN is left out.

namespace millpond {

/// Rényi's quadratic entropy of each row: −ln[(1/N²) Σ_i Σ_j G(r_j − r_i)], where G is the normal
/// density whose deviation is 0.3 times that of the row. NaN for a constant or non-finite row.
Vector state_entropy(ConstView states);

/// The exponential of the entropy of the singular values of the centred states, taken as shares.
double effective_rank(ConstView states);

// For these two, row t of the states has seen inputs[t], and inputs should be independent draws.

/// Entry k − 1 is the squared correlation of the input k steps back with a readout of it, fitted to
/// the first 70% of the rows and tested on the rest. Their sum is the memory capacity.
Vector memory_capacity(ConstView states, std::span<const double> inputs, Index delays = 100);

/// The information processing capacity of Dambre and others (2012). Entry d − 1 sums how much the
/// states hold of each product of orthogonal polynomials, of total degree d, in the latest `delays`
/// inputs. Amounts that chance could give are left out.
Vector processing_capacity(ConstView states, std::span<const double> inputs, Index delays = 20,
                           Index degree = 3);

/// The largest Lyapunov exponents, per step, of a reservoir under its input. If the first is
/// negative, the reservoir forgets its starting state: it has the echo state property for that
/// input.
Vector conditional_lyapunov_spectrum(const Reservoir& reservoir, ConstView inputs, Index count = 1);

struct AttractorStatistics {
  Vector means;
  Vector deviations;
  double correlation_dimension;
};
AttractorStatistics attractor_statistics(ConstView series);

/// How far the climate of a long run is from the truth's, as a mean over the channels.
struct AttractorDistance {
  /// The Wasserstein distance between their values, in deviations of the truth.
  double distribution;
  /// The Hellinger distance between their power spectra, from 0 to 1.
  double spectrum;
};
AttractorDistance attractor_distance(ConstView run, ConstView truth);

}  // namespace millpond
