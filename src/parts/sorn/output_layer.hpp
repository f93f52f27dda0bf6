#pragma once

#include "millpond/parts/sorn.hpp"

namespace millpond::sorn {

/// Units that read the excitatory spikes. The one with the most drive fires.
class OutputLayer {
 public:
  OutputLayer() = default;
  explicit OutputLayer(const SornOptions& options);

  Index size() const { return weights_.rows(); }
  std::optional<Index> choose(std::span<const std::int32_t> active) const;
  /// Moves the weights from the active units by the reward less what this output usually earns.
  void learn(Index output, std::span<const std::int32_t> active, double reward, double rate);

  Value store() const;
  /// Draws it if `stored` has none.
  static OutputLayer restore(const Value& stored, const SornOptions& options);

 private:
  void normalise(Index output);

  Matrix weights_;
  Vector usual_rewards_;
};

}  // namespace millpond::sorn
