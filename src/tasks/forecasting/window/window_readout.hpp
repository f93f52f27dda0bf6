#pragma once

#include "tasks/forecasting/window/gate.hpp"
#include "tasks/forecasting/window/units.hpp"

namespace millpond::forecasting {

/// Reads the next rows from a Window, one column at a time.
class WindowReadout {
 public:
  /// One column of one series. `values` has its gaps filled, and `truths` has not.
  struct Track {
    Vector values;
    Vector truths;
  };

  /// From a sample of the tracks' windows. With no ridge, it goes by their number.
  WindowReadout(const WindowOptions& options, std::span<const Track> tracks, Index steps,
                std::optional<double> ridge);

  const WindowOptions& options() const { return options_; }
  Index steps() const { return experts_.front().outputs(); }
  double ridge() const { return experts_.front().ridge(); }
  Index room_needed() const {
    return experts_.front().features() + std::max(steps(), units_.count());
  }
  /// Fills each column of `plan` from that input's part of a Window's features, without allocating.
  void plan(std::span<const double> features, View plan, std::span<double> room) const;

  Value store() const;
  static WindowReadout restore(const Value& stored);

 private:
  WindowReadout() = default;
  void fit_experts(ConstView features, ConstView targets, ConstView signatures, double ridge);

  WindowOptions options_;
  double fixed_size_ = 1;
  WindowUnits units_;
  Gate gate_;
  std::vector<Readout> experts_;
};

}  // namespace millpond::forecasting
