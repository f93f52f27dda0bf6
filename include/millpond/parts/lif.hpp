#pragma once

#include "millpond/parts/esn.hpp"

namespace millpond {

struct LifOptions {
  Index units = 300;
  /// a: the share of its potential that a unit loses in a step.
  double leak_rate = 0.1;
  double threshold = 1;
  /// c. At 1, the features are the spikes themselves.
  double trace_rate = 0.3;
  /// The share of the units, the first ones, whose synapses are negative. The rest are positive.
  double inhibitory = 0.3;
  /// Multiplies the sizes of the synapses, which are U(0, 1).
  double recurrent_scaling = 0.3;
  // As in EsnOptions.
  double degree = 6;
  double input_scaling = 1;
  double bias_scaling = 1.5;
  Seed seed = 0;
};
void list_fields(LifOptions& options, Fields& fields);

/// Leaky integrate-and-fire units. v ← (1 − a) v + A s + W_in u + b; then s = [v ≥ threshold], and
/// v ← 0 where s is 1. The features are the traces r ← (1 − c) r + c s. The state is v, s and r.
class Lif final : public ReservoirOf<Lif, LifOptions> {
 public:
  static constexpr std::string_view kind = "lif";
  explicit Lif(const LifOptions& options = {}) : ReservoirOf(options) {}

  Index units() const override { return options().units; }
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
};

}  // namespace millpond
