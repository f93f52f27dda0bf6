#pragma once

#include "tasks/forecasting/roles.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// Maps values between the data's units and the model's, one row after another.
class Transform {
 public:
  Transform() = default;
  Transform(const ForecasterOptions& options, const Roles& roles,
            std::span<const ConstView> series);

  double to_model(double value, Index column) const { return model_.apply(value, column); }
  double to_data(double value, Index column) const { return model_.undo(value, column); }

  /// The mean and deviation of the training data as given.
  const Scaling& data() const { return data_; }

  Value store() const;
  static Transform restore(const Value& stored);

 private:
  Scaling data_;
  Scaling model_;
};

}  // namespace millpond::forecasting
