#pragma once

#include "tasks/forecasting/roles.hpp"
#include "tasks/forecasting/smoother.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// x^power, or ln x for a power of 0; and its inverse.
double apply_power(double value, double power);
double undo_power(double value, double power);

/// Maps values between the data's units and the model's, one row after another. A fed-back column
/// is raised to a power, has its trend and season taken off, and is scaled; any other is only
/// scaled. The running state of that is a `memory` that the caller keeps.
class Transform {
 public:
  Transform() = default;
  /// `columns_are_alike` gives them all one centre and one spread in the model.
  Transform(const ForecasterOptions& options, const Roles& roles, std::span<const ConstView> series,
            bool columns_are_alike);

  Index memory_size() const { return std::ssize(smoothers_) * smoother_memory_; }
  /// The memory for the first row of `series`. Throws if the power cannot apply to its values.
  Vector start(ConstView series) const;

  // For the row that `memory` is ready for.
  double to_model(double value, Index column, std::span<const double> memory) const {
    return model_.apply(is_plain_ ? value : unexplained(value, column, memory), column);
  }
  double to_data(double value, Index column, std::span<const double> memory) const {
    const double unscaled = model_.undo(value, column);
    return is_plain_ ? unscaled : restored(unscaled, column, memory);
  }
  /// Readies `memory` for the next row, given this one in the model's units.
  void advance(std::span<const double> row, std::span<double> memory) const;

  /// What stands in for a missing value in the model's units, given the value before it.
  double stand_in(double last) const { return smoothers_.empty() ? last : 0; }
  /// A prediction in the model's units, held within the limits if the model is confined.
  double confined(double value, Index column) const {
    return limits_.size() == 0 ? value : std::clamp(value, limits_(0, column), limits_(1, column));
  }
  /// The mean and deviation of the training data as given.
  const Scaling& data() const { return data_; }

  Value store() const;
  static Transform restore(const Value& stored, const ForecasterOptions& options,
                           const Roles& roles);

 private:
  Transform(const ForecasterOptions& options, const Roles& roles);
  void add_smoother(const Smoother& smoother);
  Vector powered_column(ConstView series, Index column) const;
  double unexplained(double value, Index column, std::span<const double> memory) const;
  double restored(double value, Index column, std::span<const double> memory) const;

  Scaling data_;
  Scaling model_;
  Matrix limits_;
  double power_ = 1;
  bool is_plain_ = true;
  std::vector<Index> fed_back_;
  std::vector<Index> place_of_;      // among the fed-back columns, or −1
  std::vector<Smoother> smoothers_;  // none, or one for each of those
  Index smoother_memory_ = 0;
};

}  // namespace millpond::forecasting
