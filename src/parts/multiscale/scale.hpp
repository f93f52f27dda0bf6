#pragma once

#include <array>

#include "base/kernels/kernels.hpp"
#include "millpond/base/random.hpp"
#include "millpond/base/value.hpp"

namespace millpond::multiscale {

using Floats = std::vector<float>;
using kernels::scale_steps;
using kernels::scale_units;

Value to_value(const Floats& numbers);
/// Throws unless there are so many, and they are finite.
Floats floats_of(const Value& stored, Index count);

/// One small reservoir. It steps once in every `stride` rows, reading the mean of each of its taps
/// over the last `lag` strides, and its own state of `lag` steps ago.
class Scale {
 public:
  static constexpr Index most_taps = 8, longest_lag = 8;

  struct Shape {
    Index stride;
    Index lag;
    /// The columns that it reads.
    Integers taps;
    double radius;
    double input_scaling;
    double bias_scaling;
  };
  Scale(const Shape& shape, Random& random);

  Index stride() const { return stride_; }
  Index lag() const { return lag_; }
  /// The numbers that carry it from one call to the next. They start as zeros, and end with its
  /// latest state.
  Index memory_size() const { return std::ssize(taps_) * (lag_ + 1) + lag_ * scale_units; }

  /// Room for the steps of one call.
  struct Steps {
    std::array<float, most_taps * scale_steps> inputs;
    std::array<float, (longest_lag + scale_steps) * scale_units> all_states;
    Index count;

    const float* state(Index step) const { return &all_states[(longest_lag + step) * scale_units]; }
  };
  /// Takes rows, of which `position` have gone before, until it has made `scale_steps` steps.
  /// Returns how many it took. The bits do not depend on how rows are divided among calls.
  Index advance(ConstView rows, Index position, std::span<double> memory, Steps& steps) const;
  /// Calls `visit(steps)` over a whole sequence, timed so that its last row ends a step.
  void run(ConstView rows, const auto& visit) const {
    std::array<double, most_taps*(longest_lag + 1) + longest_lag * scale_units> memory{};
    Steps steps;  // NOLINT(*-member-init): it is written before it is read
    const Index offset = (stride_ - rows.rows % stride_) % stride_;
    for (Index t = 0; t < rows.rows; visit(steps))
      t += advance(rows.slice_rows(t, rows.rows - t), offset + t, memory, steps);
  }

  /// Divides the weights of each tap by the deviation of what it reads in these sequences.
  void standardise_taps(std::span<const Matrix> sequences);

  Value store() const;
  /// `columns` is how many it may read from.
  Scale(const Value& stored, Index columns);

 private:
  Index read(ConstView rows, Index position, std::span<double> memory, Steps& steps) const;

  Index stride_;
  Index lag_;
  Integers taps_;
  Floats input_weights_;
  Floats recurrent_;
  Floats bias_;
};

}  // namespace millpond::multiscale
