#pragma once

#include <variant>

#include "tasks/forecasting/window/window_readout.hpp"

namespace millpond::forecasting {

/// A reference to what reads a loop's next rows from its features.
class Head {
 public:
  Head(const Readout& linear) : readout_(&linear) {}
  Head(const WindowReadout& window) : readout_(&window) {}

  void plan(std::span<const double> features, View rows, std::span<double> room) const {
    if (const auto* linear = std::get_if<const Readout*>(&readout_))
      return (*linear)->apply(features, {rows.data, static_cast<size_t>(rows.rows * rows.cols)});
    std::get<const WindowReadout*>(readout_)->plan(features, rows, room);
  }

 private:
  std::variant<const Readout*, const WindowReadout*> readout_;
};

}  // namespace millpond::forecasting
