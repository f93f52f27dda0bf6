#pragma once

#include "millpond/base/random.hpp"
#include "millpond/parts/readout.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond::forecasting {

/// A loop as a filter sees it, in the model's units. A point is the network's state, and then the
/// fed-back row that it has yet to read.
struct Dynamics {
  /// The cost of a step grows as the cube of this.
  static constexpr Index largest_point = 64;

  NetworkPtr network;
  Readout readout;
  /// For each fed-back column: the variance of its measurements, and of the readout's own error.
  Vector noise;
  Vector slack;

  Index columns() const { return std::ssize(noise); }
  Index point_size() const { return network->sizes().state + columns(); }
  /// Throws unless the parts fit together.
  void check() const;
};

/// An extended Kalman filter: a normal belief about a point. The dynamics must outlive it, and no
/// step allocates.
class Filter {
 public:
  /// Knows nothing yet, and is about to see a first row.
  explicit Filter(const Dynamics& dynamics);

  /// Steps to the next row, with the loop made linear about this point; by default the belief's.
  void advance(std::span<const double> drivers, std::span<const double> about = {});
  bool is_absurd(Index column, double value) const;
  /// Widens the belief if this row would be absurd, as it is once the track has been lost.
  void brace_for(std::span<const double> row);
  struct Surprise {
    double error;
    double variance;
  };
  Surprise correct(Index column, double value);
  /// Those two, for a row that may have gaps. Absurd values are made gaps, until they keep coming.
  void observe(std::span<double> row);

  /// Becomes certain of a point drawn from the belief, with its deviations so many times as large.
  void draw(Random& random, double gain_of_deviations);

  Vector point;
  Matrix covariance;
  /// A fading count of the rows that had such values.
  double strikes = 0;
  // Of the last step and correction.
  Matrix slopes;
  Vector features;
  Vector gain;

 private:
  void map(std::span<double> place, std::span<const double> drivers);

  const Dynamics* dynamics_;
  Index first_column_;
  Matrix scratch_, product_;
  Vector input_, centre_, image_, moved_;
};

}  // namespace millpond::forecasting
