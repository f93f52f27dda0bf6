#pragma once

#include "experiments/panel/cases.hpp"
#include "millpond/experiments/panel_tuning.hpp"

namespace millpond::panel {

struct Verdict {
  PanelBacktest backtest;
  Widths widths;
};

/// Blends each case by the weights of its half, which must have been chosen without it.
Verdict judge(std::span<const Case> cases, std::span<const Method> methods,
              const std::array<Vector, 2>& weights, Index horizon);

}  // namespace millpond::panel
