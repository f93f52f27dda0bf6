#pragma once

#include <algorithm>

#include "base/checks.hpp"
#include "tasks/forecasting/stages/stage.hpp"

namespace millpond::forecasting {

/// Takes off what the drivers add at once, in proportion. Smoothing would otherwise take a
/// promotion for a change of level or a part of the season, and direct steps would miss it. The
/// reservoir is left the rest of their effect.
class DriverEffects final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) {
    return !options.drivers.empty() && options.driver_units == 0 && options.trend != Trend::last &&
           (options.trend != Trend::none || options.period.any() || options.direct_steps > 1);
  }

  /// By least squares on changes from row to row, and from season to season, which leave out
  /// whatever smoothing will follow.
  DriverEffects(const StageContext& context, std::span<const ConstView> series)
      : roles_(context.roles), effects_(std::ssize(roles_.fed_back), std::ssize(roles_.drivers)) {
    const Index lag =
        context.options.period.any() ? std::lround(context.options.period.shortest()) : 0;
    Vector changes;
    for (const ConstView& rows : series) {
      for (Index t = lag + 1; t < rows.rows; ++t) {
        for (Index c = 0; c < rows.cols; ++c)
          changes.push_back(rows(t, c) - rows(t - 1, c) -
                            (lag > 0 ? rows(t - lag, c) - rows(t - lag - 1, c) : 0));
        const auto last = std::span(changes).last(rows.cols);
        const auto is_known = [&](Index c) { return !std::isnan(last[c]); };
        if (!std::ranges::all_of(roles_.fed_back, is_known) ||
            !std::ranges::all_of(roles_.drivers, is_known))
          changes.resize(changes.size() - rows.cols);
      }
    }
    const ConstView known{changes.data(), std::ssize(changes) / roles_.columns, roles_.columns};
    if (known.rows < 4 * effects_.cols() || effects_.rows() == 0) return;
    effects_ = transposed(fit_readout(some_columns(known, roles_.drivers),
                                      some_columns(known, roles_.fed_back), {.ridge = 0.0})
                              .weights());
  }
  DriverEffects(const StageContext& context, const Value& stored)
      : roles_(context.roles), effects_(stored.matrix()) {
    require_shape("the drivers' effects", effects_, std::ssize(roles_.fed_back),
                  std::ssize(roles_.drivers));
  }
  const Matrix& effects() const { return effects_; }
  Value store() const override { return effects_; }

  void forward(Row row, std::span<const double>) const override { add(-1, row); }
  void invert(Row row, std::span<const double>) const override { add(1, row); }

 private:
  void add(double sign, Row row) const {
    for (Index i = 0; i < effects_.rows(); ++i) {
      for (Index d = 0; d < effects_.cols(); ++d)
        row[roles_.fed_back[i]] += sign * effects_(i, d) * row[roles_.drivers[d]];
    }
  }

  Roles roles_;
  Matrix effects_;  // (fed-back columns, drivers)
};

}  // namespace millpond::forecasting
