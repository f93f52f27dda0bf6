#pragma once

#include "millpond/parts/esn.hpp"

namespace millpond {

/// The noise and the few bits of an ESN's states.
class Device {
 public:
  Device(const EsnOptions& options, const Activations& activations);

  bool is_noisy() const { return noise_ > 0; }
  bool is_ideal() const { return !is_noisy() && !range_; }

  /// The number that a step's draws follow from, plus 1. Without noise it counts the steps.
  double next_draw(double last, std::span<const double> input) const;
  /// `states` holds whole slices.
  void spoil(std::span<double> states, Index draw) const;

  /// As options of an ESN.
  Value settings() const;

 private:
  double noise_;
  std::optional<Index> bits_;
  std::optional<Vector> range_;
  double step_ = 0;
  Seed seed_;
};

}  // namespace millpond
