#pragma once

#include "tasks/forecasting/stages/stage.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// Holds predictions near the range of the training rows. Observed rows pass as they are.
class Confinement final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) { return options.confine; }

  Confinement(const StageContext&, std::span<const ConstView> series)
      : limits_(Limits::of(series).widened()) {}
  Confinement(const StageContext& context, const Value& stored)
      : limits_(Limits::restore(stored, context.roles.columns)) {}
  Value store() const override { return limits_.edges; }

  void confine(Row row) const override {
    for (Index c = 0; c < std::ssize(row); ++c) row[c] = limits_.nearest(row[c], c);
  }

 private:
  Limits limits_;
};

}  // namespace millpond::forecasting
