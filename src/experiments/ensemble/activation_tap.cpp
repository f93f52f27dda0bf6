#include "experiments/ensemble/activation_tap.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/vector_ops.hpp"
#include "parts/esn/network.hpp"

namespace millpond {
namespace {

constexpr double bins_per_unit = ActivationInputs::bins / (2 * ActivationInputs::reach);

class TappedNetwork final : public Network {
 public:
  TappedNetwork(std::shared_ptr<const EsnNetwork> inner, ActivationInputs& record)
      : inner_(std::move(inner)),
        record_(record),
        ones_(inner_->sizes().features, 1.0),
        curvatures_(ones_) {}

  Sizes sizes() const override { return inner_->sizes(); }
  Value store() const override { return inner_->store(); }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    for (Index t = 0; t < inputs.rows; ++t) {
      inner_->advance(inputs.slice_rows(t, 1), state, scratch, features.slice_rows(t, 1));
      if (record_.steps_left-- > 0) take_note(inner_->activation_inputs(scratch));
    }
  }

 private:
  void take_note(std::span<const double> values) const {
    record_.inputs += std::ssize(values);
    if (record_.wants_curvature) {
      inner_->activation().curvature(values, curvatures_);
      record_.curvature_sum += dot(curvatures_, ones_);
    }
    if (!record_.wants_histogram) return;
    for (const double value : values) {
      const double place = (value + ActivationInputs::reach) * bins_per_unit;
      ++record_
            .counts[static_cast<int>(std::min(std::max(0.0, place), ActivationInputs::bins - 0.5))];
    }
  }

  std::shared_ptr<const EsnNetwork> inner_;
  ActivationInputs& record_;
  Vector ones_;
  mutable Vector curvatures_;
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
