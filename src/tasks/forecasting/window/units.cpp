#include "tasks/forecasting/window/units.hpp"

#include "base/checks.hpp"
#include "base/vector_ops.hpp"

namespace millpond::forecasting {
namespace {

/// Normal weights with these deviations.
Readout random_map(Index outputs, const Vector& deviations, Random& random) {
  Matrix weights(outputs, std::ssize(deviations));
  Vector biases;
  for (Index unit = 0; unit < outputs; ++unit) {
    std::ranges::transform(deviations, weights.row(unit).begin(),
                           [&](double deviation) { return deviation * random.normal(); });
    biases.push_back(random.normal() / 2);
  }
  return {std::move(weights), std::move(biases), 0};
}

}  // namespace

WindowUnits::WindowUnits(const WindowOptions& options, Index count, ConstView signatures) {
  if (count == 0) return;
  // Recent rows weigh more.
  Vector reach(WindowShape::feature_count(options), 0.5);
  for (Index t = 0; t < options.rows; ++t)
    reach[t] = std::exp(2 * real(t + 1 - options.rows) / real(options.rows));
  scale((options.rows > 100 ? 0.3 : 0.7) / norm(reach), reach);
  Random random(options.seed, Purpose::input_weights);
  mixing_ = random_map(count, reach, random);
  gating_ = random_map(count, Vector(signatures.cols, 0.45), random);
  // Where all windows are alike, their small differences are noise.
  scaling_ = Scaling::of(column_moments(signatures));
  for (double& spread : scaling_.spread) spread = std::max(spread, 0.2);
}

void WindowUnits::gate(std::span<const double> signature, std::span<double> units,
                       std::span<double> room) const {
  WindowShape::Signature scaled;
  for (Index i = 0; i < std::ssize(scaled); ++i)
    scaled[i] = std::clamp(scaling_.apply(signature[i], i), -3.0, 3.0);
  const auto gates = room.first(count());
  gating_.apply(scaled, gates);
  tanh_(gates, gates);
  tanh_(units, units);
  for (Index unit = 0; unit < count(); ++unit) units[unit] *= 2 * gates[unit];
}

void WindowUnits::fill(std::span<const double> signature, std::span<double> features,
                       std::span<double> room) const {
  if (count() == 0) return;
  mixing_.apply(features.first(mixing_.features()), features.last(count()));
  gate(signature, features.last(count()), room);
}

void WindowUnits::fill(ConstView signatures, View features) const {
  if (count() == 0) return;
  const View units = features.slice_cols(mixing_.features(), count());
  copy(mixing_.predict(features.slice_cols(0, mixing_.features())), units);
  Vector room(count());
  for (Index t = 0; t < units.rows; ++t) gate(signatures.row(t), units.row(t), room);
}

Value WindowUnits::store() const {
  if (count() == 0) return {};
  return {{"mixing", mixing_.store()}, {"scaling", scaling_.store()}, {"gating", gating_.store()}};
}

WindowUnits WindowUnits::restore(const Value& stored, const WindowOptions& options) {
  WindowUnits units;
  if (stored.is_none()) return units;
  units.mixing_ = Readout::restore(stored["mixing"]);
  units.scaling_ = Scaling::restore(stored["scaling"]);
  units.gating_ = Readout::restore(stored["gating"]);
  require(units.mixing_.features() == WindowShape::feature_count(options) &&
              units.gating_.outputs() == units.count() &&
              units.gating_.features() == WindowShape::signature_size &&
              units.scaling_.columns() == WindowShape::signature_size,
          "the window's units do not fit it");
  return units;
}

}  // namespace millpond::forecasting
