#pragma once

#include "millpond/base/random.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond {

struct MultiscaleOptions {
  /// Eight to a reservoir, rounded up.
  Index units = 512;
  /// The furthest that a recurrence reaches back, in steps. Empty takes a twelfth of the median
  /// training sequence; but at most 32, unless the states are pooled by their statistics.
  std::optional<Index> reach = {};
  /// The largest of each. Those of the reservoirs run down to 0.6 and 0.04 times as much.
  double spectral_radius = 0.85;
  double input_scaling = 1.5;
  double bias_scaling = 0.1;
  Seed seed = 0;
};
void list_fields(MultiscaleOptions& options, Fields& fields);

/// A bank of small reservoirs at many time scales, in float32. Each reads the mean over its last d
/// steps of up to eight channels, or of their changes, and feeds back its state of d steps ago:
/// r ← f(A r(t − d) + W_in u + b), with f(x) = x / √(1 + x²). One with a long d steps about four
/// times in each d, and holds its state in between.
class Multiscale final : public ReservoirOf<Multiscale, MultiscaleOptions> {
 public:
  static constexpr std::string_view kind = "multiscale";
  explicit Multiscale(const MultiscaleOptions& options = {}) : ReservoirOf(options) {}

  Index units() const override { return options().units; }
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
};

}  // namespace millpond
