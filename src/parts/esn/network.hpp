#pragma once

#include "base/sparse_product.hpp"
#include "millpond/parts/esn.hpp"
#include "parts/esn/device.hpp"

namespace millpond {

class EsnNetwork final : public Network {
 public:
  EsnNetwork(const Esn& esn, Index inputs) : EsnNetwork(esn, esn.weights(inputs)) {}

  EsnNetwork(const EsnNetwork&) = delete;
  EsnNetwork& operator=(const EsnNetwork&) = delete;

  Sizes sizes() const override;
  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    const View one_row_for_all{scratch.data(), inputs.rows, bias_.cols(), 0};
    advance(inputs, state, scratch, features, one_row_for_all);
  }
  /// Also keeps what the activation is given, in rows of `SparseProduct::padded_size`.
  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch, View features,
               View sums) const;
  Value store() const override;
  static NetworkPtr restore(const Value& stored);

  const Activations& activation() const { return activation_; }

 private:
  EsnNetwork(const Esn& esn, EsnWeights weights);

  /// Wide inputs are multiplied for several steps at once, which reads their weights only once.
  Index steps_at_once() const { return input_columns_.rows() < 12 ? 0 : 32; }

  Index units_;
  SparseMatrix recurrent_;
  SparseProduct product_;
  // These three are padded to whole slices.
  Matrix input_columns_;
  Matrix bias_;
  Matrix leak_rates_;
  Activations activation_;
  Device device_;
  bool leaks_;
  bool draws_;
  /// Otherwise the activation has a pass of its own.
  bool is_fused_;
  // They point into the members above, which is why the class cannot be copied.
  kernels::Curve curve_;
  kernels::Slices windows_;
  Seed seed_;
};

}  // namespace millpond
