#pragma once

#include <functional>
#include <optional>
#include <span>

#include "millpond/base/value.hpp"

// What a user adds to a SORN's plasticity.

namespace millpond {

/// What has just happened. The spans last for one call.
struct SornStep {
  /// The row of the symbols, counting from 0 in each call.
  Index index;
  /// The excitatory spikes, as 0 and 1: of the step before, and of this one.
  std::span<const double> before;
  std::span<const double> spikes;
  /// The output unit that fired, if the network has any.
  std::optional<Index> output;
  /// As the rules see it; 1 if there is none.
  double reward = 1;
};

/// Multiplies the step's STDP change, after Aswolinskiy and Pipa (2015). It must be finite.
using Reward = std::function<double(const SornStep&)>;

/// One for each step.
Reward reward_from(Vector rewards);
/// 1 where the output unit that fired is that step's target, and otherwise 0.
Reward reward_for_matching(Vector targets);

/// What a rule may change. Synapse k leads from unit sources[k] to unit targets[k].
struct Synapses {
  std::span<const std::int32_t> sources;
  std::span<const std::int32_t> targets;
  std::span<double> weights;
  /// One for each excitatory unit.
  std::span<double> thresholds;
};

/// It runs after STDP. The weights are then clipped to [0, 1] and normalised.
using PlasticityRule = std::function<void(const SornStep&, const Synapses&)>;

/// Lets `SornOptions::rules` name it, so that tasks, sweeps and the tuner can use it. Threads may
/// call it at once. It replaces any rule of that name.
void register_rule(const std::string& name, PlasticityRule rule);

struct Learning {
  Reward reward = {};
  std::vector<PlasticityRule> rules = {};
};

}  // namespace millpond
