#pragma once

#include <span>

#include "millpond/base/boxed.hpp"
#include "millpond/parts/online_readout.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond {

class RunningScale;

/// A reservoir whose readout learns at every step. No step allocates, so it suits a real-time loop.
/// Inputs that are far from order 1 are scaled as they come, and learning starts over when that
/// scale has to jump.
class OnlineRegressor {
 public:
  /// With `feedback`, the reservoir also reads the last output; under the RLS rule, that is FORCE
  /// learning, and `inputs` may be 0.
  OnlineRegressor(const Reservoir& reservoir, Index inputs, Index outputs,
                  const OnlineOptions& options = {}, bool feedback = false);

  /// Takes one step and returns the output, which is valid until the next call. Given a target with
  /// no NaN, it then learns from it; the output is the one from before that.
  std::span<const double> step(std::span<const double> input, std::span<const double> target = {});
  /// A step for each row. Throws at a bad input or target before any step.
  Matrix run(ConstView inputs, std::optional<ConstView> targets = {});

  Readout readout() const { return readout_.snapshot(); }
  Index inputs() const { return std::ssize(input_) - (feedback_ ? std::ssize(output_) : 0); }

  static constexpr std::string_view kind = "online regressor";
  Value store() const;
  static OnlineRegressor restore(const Value& stored);

 private:
  OnlineRegressor(Stream stream, OnlineReadout readout, bool feedback);

  Stream stream_;
  OnlineReadout readout_;
  bool feedback_;
  Vector input_;  // ends with the last output, if that is fed back
  std::optional<Boxed<RunningScale>> scale_;
  Vector scaled_;
  Vector output_;
};

}  // namespace millpond
