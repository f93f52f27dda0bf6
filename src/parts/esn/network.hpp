#pragma once

#include "base/sparse_product.hpp"
#include "millpond/parts/esn.hpp"

namespace millpond {

class EsnNetwork final : public Network {
 public:
  EsnNetwork(EsnWeights weights, Activation activation, const OneOrEach& leak_rate, Seed seed);

  EsnNetwork(const EsnNetwork&) = delete;
  EsnNetwork& operator=(const EsnNetwork&) = delete;

  Sizes sizes() const override;
  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override;
  Value store() const override;
  static NetworkPtr restore(const Value& stored);

  const Activation& activation() const { return activation_; }
  /// What the activation was given at the last step taken with this scratch.
  std::span<const double> activation_inputs(std::span<const double> scratch) const {
    return scratch.first(units_);
  }

 private:
  /// Wide inputs are multiplied for several steps at once, which reads their weights only once.
  Index steps_at_once() const { return input_columns_.rows() < 12 ? 0 : 32; }

  Index units_;
  SparseMatrix recurrent_;
  SparseProduct product_;
  // These three are padded to whole slices.
  Matrix input_columns_;
  Matrix bias_;
  Matrix leak_rates_;
  Activation activation_;
  bool leaks_;
  bool draws_;
  // They point into the members above, which is why the class cannot be copied.
  kernels::Curve curve_;
  kernels::Slices windows_;
  Seed seed_;
};

}  // namespace millpond
