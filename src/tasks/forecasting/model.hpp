#pragma once

#include "tasks/forecasting/state.hpp"

namespace millpond::forecasting {

/// What fitting one reservoir gave. It never changes, so any number of states may share it.
struct Model {
  ForecasterOptions options;
  Loop loop;
  Readout readout;
  /// The shortest that any training series had.
  Index warmup = 0;
};

/// A model, and its place in one series.
struct Member {
  std::shared_ptr<const Model> model;
  State state;

  /// At the end of the last series.
  static Member fit(const Description<ForecasterOptions>& description,
                    std::span<const ConstView> series);
  /// The same model at the end of another series. Throws if that is too short to tell its state.
  Member after(ConstView history) const;

  Value store() const;
  static Member restore(const Value& stored);
};

}  // namespace millpond::forecasting
