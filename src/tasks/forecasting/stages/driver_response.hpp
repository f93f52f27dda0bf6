#pragma once

#include <array>

#include "millpond/parts/activation.hpp"
#include "tasks/forecasting/stages/stage.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// Takes off what the drivers and the place in the seasons explain together, as when warmth matters
/// by day and not at night. It is a readout on random units, which read the drivers, their running
/// means and that place. A history's place is where it best matches the training series' profile.
class DriverResponse final : public Stage {
 public:
  static constexpr Index most_units = 1000;
  static constexpr Index most_drivers = 30;
  static bool is_wanted(const ForecasterOptions& options) { return options.driver_units > 0; }

  DriverResponse(const StageContext& context, std::span<const ConstView> series);
  DriverResponse(const StageContext& context, const Value& stored);
  Value store() const override;

  /// The place, and then the drivers' running means.
  Index memory_size() const override { return 1 + std::ssize(spans) * std::ssize(roles_.drivers); }
  bool starts_from_all() const override { return true; }
  void start(ConstView opening, std::span<double> memory) const override;

  bool follows() const override { return true; }
  void forward(Row row, std::span<const double> memory) const override { add(-1, row, memory); }
  void invert(Row row, std::span<const double> memory) const override { add(1, row, memory); }
  /// No earlier stage follows, so the row need not be turned back.
  void advance(Row row, std::span<double> memory) const override { remember(row, memory); }

 private:
  /// The readout and the profile, each to what the other leaves. `places` are in the profile.
  void fit_in_turn(ConstView features, ConstView targets, std::span<const Index> places);
  /// Of the running means, in steps.
  static constexpr std::array spans{3.0, 12.0, 48.0};
  static constexpr Index most_inputs = (1 + spans.size()) * most_drivers + 8;

  Index driver_inputs() const { return (1 + std::ssize(spans)) * std::ssize(roles_.drivers); }
  double running_mean(std::span<const double> row, Index index,
                      std::span<const double> memory) const;
  void remember(std::span<const double> row, std::span<double> memory) const;
  /// The units, and then the drivers' part of what they read.
  void write_features(std::span<const double> row, std::span<const double> memory,
                      std::span<double> features) const;
  void add(double sign, Row row, std::span<const double> memory) const;

  Roles roles_;
  Scaling scaling_;  // of the drivers
  Matrix profile_;   // (places, fed-back columns)
  Matrix clock_;     // what the units read of each place
  Readout mixing_;
  Activation tanh_;
  Readout readout_;
};

}  // namespace millpond::forecasting
