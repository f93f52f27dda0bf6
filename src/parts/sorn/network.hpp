#pragma once

#include "parts/sorn/dynamics.hpp"

namespace millpond::sorn {

/// A frozen SORN.
class SornNetwork final : public Network {
 public:
  SornNetwork(Layout layout, Wiring wiring, InputCode code);

  Sizes sizes() const override;
  void check_inputs(ConstView inputs) const override { code_.check(inputs, layout_); }
  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override;
  Value store() const override;
  static NetworkPtr restore(const Value& stored);

 private:
  Layout layout_;
  Wiring wiring_;
  InputCode code_;
};

}  // namespace millpond::sorn
