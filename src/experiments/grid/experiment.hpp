#pragma once

#include <span>

#include "millpond/experiments/grid.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// One kind of trial. A Grid runs it over a grid.
class Experiment {
 public:
  virtual ~Experiment() = default;

  virtual std::vector<std::string> measures() const = 0;
  virtual Vector histogram_bins() const { return {}; }

  /// The settings with their defaults filled in. Throws if one is unknown or out of range.
  virtual Value resolve(const Value& settings) const = 0;
  /// Throws if a trial could not even be set up. Slower, so it is called for only some points.
  virtual void rehearse(const Value& settings) const = 0;

  /// Runs one trial with each of the settings, in order.
  virtual void run(std::span<const Value> settings, Seed trial_seed,
                   const std::function<void(const GridResult&)>& report) const = 0;
};

std::shared_ptr<const Experiment> make_forecast_experiment(const Study& study);

std::shared_ptr<const Experiment> make_word_experiment(const Study& study);

std::shared_ptr<const Experiment> make_supervised_experiment(const Study& study);

std::shared_ptr<const Experiment> make_search_experiment(const Study& study);

/// Throws if the reservoir cannot take so many inputs, or its readout cannot fit in memory. A draw
/// that fails by chance is left for the trials to count.
void require_buildable(const Reservoir& reservoir, Index inputs);

/// Which of `known` the study asks for. Throws if it asks for another.
std::vector<bool> asked_measures(const Study& study, std::initializer_list<std::string_view> known);

}  // namespace millpond
