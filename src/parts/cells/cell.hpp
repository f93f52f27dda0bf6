#pragma once

#include "base/fields.hpp"
#include "millpond/parts/esn.hpp"

namespace millpond {

/// A network that does something of its own with f(A x + W_in u + b), which an ESN computes.
template <class Kind, class Options>
class Cell : public Network {
 public:
  Cell(Options options, NetworkPtr layer)
      : options_(std::move(options)), layer_(std::move(layer)), sizes_(layer_->sizes()) {
    require(
        sizes_.state == options_.units && sizes_.features == options_.units,
        "the activation of this reservoir cannot be random, and its weights must fit its units");
  }
  explicit Cell(const Value& stored)
      : Cell(read_options<Options>(stored["options"]), restore_network(stored["layer"])) {}

  Sizes sizes() const override { return sizes_; }
  Value store() const override {
    return {{"kind", Kind::kind}, {"options", write_options(options_)}, {"layer", layer_->store()}};
  }

 protected:
  /// x ← f(A x + W_in u + b)
  void respond(ConstView input, std::span<double> x, std::span<double> scratch) const {
    layer_->advance(input, x, scratch, as_row(x));
  }

  Options options_;

 private:
  NetworkPtr layer_;
  Sizes sizes_;
};

/// The ESN with those of a cell's options that it has in common with one.
inline EsnOptions layer_options(const Value& options) {
  return read_options<EsnOptions>(
      entries_among(options, {"units", "activation", "spectral_radius", "degree", "input_scaling",
                              "bias_scaling", "seed"}));
}

}  // namespace millpond
