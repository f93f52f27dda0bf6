#pragma once

#include "millpond/parts/esn.hpp"

namespace millpond {

struct Es2nOptions {
  Index units = 300;
  /// β, in (0, 1]. The smaller, the nearer to the edge of stability; 1 is a plain ESN.
  double proximity = 0.05;
  // As in EsnOptions.
  Activation activation = "tanh";
  double spectral_radius = 0.9;
  double degree = 6;
  double input_scaling = 0.3;
  double bias_scaling = 0.3;
  Seed seed = 0;
};
void list_fields(Es2nOptions& options, Fields& fields);

/// The edge-of-stability ESN of Ceni and Gallicchio (2023), with a sparse orthogonal matrix O:
/// r ← β f(A r + W_in u + b) + (1 − β) O r.
class Es2n final : public ReservoirOf<Es2n, Es2nOptions> {
 public:
  static constexpr std::string_view kind = "es2n";
  explicit Es2n(const Es2nOptions& options = {}) : ReservoirOf(options) {}

  Index units() const override { return options().units; }
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
};

}  // namespace millpond
