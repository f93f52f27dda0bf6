#pragma once

#include "millpond/parts/esn.hpp"

namespace millpond {

struct EulerOptions {
  Index units = 300;
  /// ε and γ.
  double step = 0.3;
  double diffusion = 0.5;
  /// Multiplies W, which is U(−1, 1) on `degree` sources for each unit.
  double recurrent_scaling = 0.2;
  // As in EsnOptions.
  Activation activation = "tanh";
  double degree = 3;
  double input_scaling = 0.3;
  double bias_scaling = 0.3;
  Seed seed = 0;
};
void list_fields(EulerOptions& options, Fields& fields);

/// The Euler state network of Gallicchio (2024). With a small ε and γ it hardly forgets:
/// r ← r + ε f((W − Wᵀ − γ I) r + W_in u + b).
class EulerNetwork final : public ReservoirOf<EulerNetwork, EulerOptions> {
 public:
  static constexpr std::string_view kind = "euler";
  explicit EulerNetwork(const EulerOptions& options = {}) : ReservoirOf(options) {}

  Index units() const override { return options().units; }
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
};

}  // namespace millpond
