#pragma once

#include "tasks/forecasting/loop.hpp"

namespace millpond::forecasting {

/// One reservoir of a Forecaster: its description, and what fitting it gave.
struct Member {
  struct Fitted {
    Loop loop;
    Readout readout;
    Position end;
    /// The shortest that any training series had.
    Index warmup = 0;
  };

  ReservoirPtr reservoir;
  ForecasterOptions options;
  std::optional<Fitted> fitted = {};

  Member fitted_to(std::span<const ConstView> series) const;
  /// Stands at the end of `history`, or of the training series.
  Runner runner(const std::optional<ConstView>& history) const;
  /// False if it takes a root or a logarithm, and the history has a negative value.
  bool can_read(ConstView history) const;

  Value store() const;
  static Member restore(const Value& stored);
};

}  // namespace millpond::forecasting
