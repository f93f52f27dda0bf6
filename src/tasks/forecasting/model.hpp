#pragma once

#include "tasks/forecasting/error_pool.hpp"
#include "tasks/forecasting/replay.hpp"

namespace millpond::forecasting {

/// What fitting one reservoir gave. It never changes, so any number of states may share it.
struct Model {
  ForecasterOptions options;
  Loop loop;
  Readout readout;
  /// The shortest that any training series had.
  Index warmup = 0;
  /// Empty unless it was asked for.
  ErrorPool errors = ErrorPool();
  /// In place of `readout`, if the reservoir is a Window.
  std::optional<WindowReadout> window = {};
  std::optional<Replay> replay = {};
  /// Of a filter, as in Learned. It is not stored.
  double evidence = 0;

  Head head() const { return window ? Head(*window) : Head(readout); }
};

/// A model, and its place in one series.
struct Member {
  std::shared_ptr<const Model> model;
  State state;

  enum class Errors { dropped, kept };
  /// At the end of the last series, which may have gaps whatever the options say.
  static Member fit(const Description<ForecasterOptions>& description,
                    std::span<const ConstView> series, Errors errors = Errors::dropped);
  /// The same model at the end of another series. Throws if that is too short to tell its state.
  Member after(ConstView history) const;

  Value store() const;
  static Member restore(const Value& stored);
};

}  // namespace millpond::forecasting
