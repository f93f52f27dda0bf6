#include "experiments/grid/activation_tap.hpp"

#include <algorithm>
#include <array>

#include "base/checks.hpp"
#include "base/vector_ops.hpp"
#include "parts/esn/network.hpp"
#include "parts/stepping.hpp"

namespace millpond {
namespace {

constexpr double bins_per_unit = ActivationInputs::bins / (2 * ActivationInputs::reach);

class TappedNetwork final : public Network {
 public:
  TappedNetwork(std::shared_ptr<const EsnNetwork> inner, ActivationInputs& record)
      : inner_(std::move(inner)),
        record_(record),
        sums_(steps_at_once, SparseProduct::padded_size(inner_->sizes().features)),
        ones_(inner_->sizes().features, 1.0) {}

  /// The state also counts the steps, since a solver may start on the series more than once.
  Sizes sizes() const override {
    Sizes sizes = inner_->sizes();
    ++sizes.state;
    return sizes;
  }
  Value store() const override { return inner_->store(); }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    for (Index first = 0; first < inputs.rows; first += steps_at_once) {
      const Index count = std::min(steps_at_once, inputs.rows - first);
      inner_->advance(inputs.slice_rows(first, count), state.first(state.size() - 1), scratch,
                      features.slice_rows(first, count), sums_);
      const Index step = step_number(state.back());
      state.back() += real(count);
      const Index seen = record_.inputs / features.cols - step;
      const Index fresh = std::min(count, record_.steps - step) - seen;
      if (seen >= 0 && fresh > 0)
        take_note(sums_.slice_rows(seen, fresh).slice_cols(0, features.cols));
    }
  }

 private:
  static constexpr Index steps_at_once = 8;

  void take_note(View values) const {
    record_.inputs += values.rows * values.cols;
    for (Index r = 0; record_.wants_histogram && r < values.rows; ++r) {
      for (const double value : values.row(r)) {
        const double place = (value + ActivationInputs::reach) * bins_per_unit;
        const double bin = std::min(std::max(0.0, place), ActivationInputs::bins - 0.5);
        ++record_.counts[static_cast<int>(bin)];
      }
    }
    if (!record_.wants_curvature) return;
    for (Index r = 0; r < values.rows; ++r)
      inner_->activation().curvature(values.row(r), values.row(r));
    std::array<double, steps_at_once> totals{};
    dot_rows(values, ones_, totals);
    for (const double total : totals) record_.curvature_sum += total;
  }

  std::shared_ptr<const EsnNetwork> inner_;
  ActivationInputs& record_;
  mutable Matrix sums_;
  Vector ones_;
};

class TappedReservoir final : public Reservoir {
 public:
  TappedReservoir(ReservoirPtr inner, ActivationInputs& record)
      : inner_(std::move(inner)), record_(record) {}
  Index units() const override { return inner_->units(); }
  Value settings() const override { return inner_->settings(); }

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override {
    auto network = std::dynamic_pointer_cast<const EsnNetwork>(inner_->build(inputs, training));
    require(network != nullptr, "only an ESN has an activation whose inputs can be measured");
    return std::make_shared<TappedNetwork>(std::move(network), record_);
  }

  ReservoirPtr inner_;
  ActivationInputs& record_;
};

}  // namespace

Vector ActivationInputs::bin_centres() {
  Vector centres;
  for (Index bin = 0; bin < bins; ++bin)
    centres.push_back((real(bin) + 0.5 - real(bins) / 2) / bins_per_unit);
  return centres;
}

double ActivationInputs::mean_curvature() const { return curvature_sum / real(inputs); }

Vector ActivationInputs::density() const {
  Vector heights;
  for (const Index count : counts) heights.push_back(real(count) * bins_per_unit / real(inputs));
  return heights;
}

ReservoirPtr tapped(ReservoirPtr reservoir, ActivationInputs& record) {
  if (!record.wants_curvature && !record.wants_histogram) return reservoir;
  return std::make_shared<TappedReservoir>(std::move(reservoir), record);
}

}  // namespace millpond
