#pragma once

#include "millpond/parts/activation.hpp"
#include "millpond/parts/readout.hpp"
#include "tasks/forecasting/window/shape.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// Random tanh units on a window. Each is turned up or down by a random view of the window's
/// signature, so that one readout can treat rough and smooth series differently.
class WindowUnits {
 public:
  WindowUnits() = default;
  WindowUnits(const WindowOptions& options, Index count, ConstView signatures);

  Index count() const { return mixing_.outputs(); }
  /// Fills the last `count()` of a row of features from the others, without allocating. `room`
  /// holds `count()` numbers.
  void fill(std::span<const double> signature, std::span<double> features,
            std::span<double> room) const;
  /// The same for many rows.
  void fill(ConstView signatures, View features) const;

  Value store() const;
  static WindowUnits restore(const Value& stored, const WindowOptions& options);

 private:
  void gate(std::span<const double> signature, std::span<double> units,
            std::span<double> room) const;

  Readout mixing_;
  Scaling scaling_;
  Readout gating_;
  Activation tanh_;
};

}  // namespace millpond::forecasting
