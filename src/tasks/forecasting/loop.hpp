#pragma once

#include "millpond/base/limits.hpp"
#include "tasks/forecasting/filter/filter.hpp"
#include "tasks/forecasting/stages/stage.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// All of a closed loop but its readout, which searches vary while the rest stands.
struct Loop {
  Roles roles;
  Stages stages;
  NetworkPtr network;
  Index direct_steps = 1;
  /// The mean and deviation of each output in the training data, which errors are measured in.
  Scaling outputs;
  /// Roughly the same for every column, in the model's units.
  Scaling inside;
  /// The stages start from no more of a series than training had, so that a later row does the same
  /// whether it comes in a history or in a step.
  Index opening_rows = limits::steps;

  /// What its head needs to work in.
  Index room = 0;
  /// With these, each observed row is weighed against what was expected of it.
  std::shared_ptr<const Dynamics> dynamics = {};
  Physics physics = {};

  /// The network's: the fed-back columns, the drivers, and what any physics predicts.
  Index inputs() const { return roles.inputs() + (physics ? std::ssize(roles.fed_back) : 0); }
  /// How many groups of features and outputs share one readout.
  Index groups() const { return roles.is_closed() ? network->sizes().groups : 1; }
  /// How many values are read out at once, over all groups.
  Index predicted_values() const { return direct_steps * std::ssize(roles.outputs); }
};

}  // namespace millpond::forecasting
