#include "tasks/forecasting/scale_choice.hpp"

#include "millpond/parts/esn.hpp"
#include "millpond/parts/measures.hpp"
#include "tasks/forecasting/model.hpp"

namespace millpond::forecasting {
namespace {

bool differ_in_size(std::span<const ConstView> series, const Roles& roles) {
  const auto last = column_moments(series.back());
  for (const ConstView& rows : series) {
    const auto moments = column_moments(rows);
    for (const Index c : roles.fed_back) {
      const auto [least, most] = std::minmax({moments[c].deviation(), last[c].deviation()});
      if (most > 1.5 * least || std::abs(moments[c].mean() - last[c].mean()) > most) return true;
    }
  }
  return false;
}

/// The mean over the series of the log of its error one step ahead, in its own deviations.
double pilot_loss(const ForecasterOptions& given, std::span<const ConstView> series,
                  bool scale_each) {
  const ForecasterOptions options{.ridge = 1e-6,
                                  .include_inputs = true,
                                  .scale_each = scale_each,
                                  .drivers = given.drivers,
                                  .inferred = given.inferred};
  const Esn pilot({.units = 50, .spectral_radius = 0.8});
  const auto model = Member::fit({pilot.with({}), options}, series).model;
  Moments losses;
  for (const ConstView& rows : series) {
    const Matrix truth = some_columns(rows, model->loop.roles.outputs);
    Vector deviations;
    for (const Moments& column : column_moments(truth)) deviations.push_back(column.deviation());
    State state(model->loop, rows);
    Moments errors;
    for (Index t = 1; t < rows.rows; ++t) {
      const RowError error(state.step(rows.row(t), model->head()), truth.row(t), deviations);
      if (t > model->warmup) errors.add(std::min(error.mean_absolute, 1e6));
    }
    losses.add(std::log(errors.mean() + epsilon));
  }
  return losses.mean();
}

}  // namespace

bool needs_own_scales(const ForecasterOptions& options, std::span<const ConstView> series) {
  if (options.scale_each) return *options.scale_each;
  // Their sizes may be the doing of a parameter.
  if (std::ranges::any_of(options.drivers, [&](Index c) { return is_parameter(series, c); }))
    return false;
  constexpr double clear_gain = 0.03;
  return series.size() > 1 && options.standardise &&
         differ_in_size(series, Roles(options, series.front().cols)) &&
         pilot_loss(options, series, true) < pilot_loss(options, series, false) - clear_gain;
}

}  // namespace millpond::forecasting
