#pragma once

#include "base/checks.hpp"
#include "tasks/forecasting/stages/stage.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// Gives each column mean 0 and deviation 1. An error keeps its own zero.
class Scale final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) { return options.standardise; }

  Scale(const StageContext& context, std::span<const ConstView> series)
      : scaling_(Scaling::of(column_moments(series))) {
    if (context.columns_are_alike) scaling_ = scaling_.pooled();
    // Read faintly, a parameter acts through its lowest powers, which hold between and beyond its
    // few values. Otherwise each value could be learned apart.
    for (const Index c : context.roles.drivers) {
      if (is_parameter(series, c)) scaling_.spread[c] *= context.options.filter ? 10 : 30;
    }
    for (const Index c : context.roles.fed_back) {
      if (context.is_followed) scaling_.centre[c] = 0;
    }
  }
  Scale(const StageContext& context, const Value& stored) : scaling_(Scaling::restore(stored)) {
    require(scaling_.columns() == context.roles.columns, "the scale does not fit the columns");
  }
  Value store() const override { return scaling_.store(); }

  void forward(Row row, std::span<const double>) const override {
    for (Index c = 0; c < std::ssize(row); ++c) row[c] = scaling_.apply(row[c], c);
  }
  void invert(Row row, std::span<const double>) const override {
    for (Index c = 0; c < std::ssize(row); ++c) row[c] = scaling_.undo(row[c], c);
  }

 private:
  Scaling scaling_;
};

}  // namespace millpond::forecasting
