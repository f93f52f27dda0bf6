#include "experiments/tuning/first_guesses.hpp"

#include <algorithm>

#include "base/checks.hpp"

namespace millpond {
namespace {

class Guesses {
 public:
  explicit Guesses(Index inputs)
      // With many channels, each must weigh less for the units to stay out of saturation.
      : share_(std::min(1.0, 2 / std::sqrt(real(inputs)))) {
    for (Index c = 0; c < std::min<Index>(inputs, 8); ++c)
      plain_.set(concat("input_scaling_", c), 1);
  }

  void add(const char* activation, double input_scaling, double radius, const Value& more = {}) {
    list.push_back(plain_
                       .with({{"activation", activation},
                              {"input_scaling", input_scaling * share_},
                              {"spectral_radius", radius}})
                       .with(more));
  }

  std::vector<Value> list;

 private:
  double share_;
  Value plain_{{"noise", 0},
               {"leak_rate", 1},
               {"bias_scaling", 1},
               {"include_inputs", true},
               {"include_squares", false},
               {"trend", "none"},
               {"period", 1},
               {"power", 1},
               {"direct_steps", 1},
               {"units", 100}};
};

void add_for_chaos(Guesses& guesses) {
  const Value squares{{"include_squares", true}, {"bias_scaling", 2}};
  guesses.add("sin", 0.35, 0, squares);
  guesses.add("tanh", 0.1, 0.5);
  guesses.add("sin", 1, 0, squares);
  guesses.add("tanh", 0.5, 0.9, {{"leak_rate", 0.4}});
  guesses.add("swish", 0.5, 0.3, {{"beta", 0.6}});
  guesses.add("sin", 0.4, 0.4, squares);
  guesses.add("tanh", 0.3, 0, squares);
  guesses.add("tanh", 0.3, 0.8, squares.with({{"noise", 1e-3}, {"bias_scaling", 1}}));
}

/// A small and nearly linear reservoir behind each transform. It has no bias, since the constant
/// features that a bias gives would let the readout add a slope of its own to the trend.
void add_for_trends(Guesses& guesses, const SeriesProfile& profile) {
  for (const double period : profile.periods) {
    for (const double power : {1.0, profile.powers.back()}) {
      for (const char* trend : {"drift", "none", "damped", "level", "linear"}) {
        guesses.add("tanh", 0.2, 0.8,
                    {{"trend", trend},
                     {"power", power},
                     {"period", period},
                     {"bias_scaling", 0},
                     {"units", 20}});
      }
      if (period == profile.periods.front()) guesses.add("tanh", 0.5, 0.9, {{"power", power}});
    }
  }
}

/// Slow reservoirs average the noise away, and can follow a cycle that has no fixed length.
void add_for_noisy_cycles(Guesses& guesses, const SeriesProfile& profile, Index direct_steps) {
  for (const double leak_rate : {0.3, 0.07}) {
    const Value slow{{"leak_rate", leak_rate}, {"direct_steps", direct_steps}};
    const Value seasonal = slow.with({{"period", profile.periods.front()}});
    guesses.add("tanh", 0.3, 0.9, slow);
    guesses.add("tanh", 0.3, 0.9, seasonal);
    guesses.add("tanh", 0.3, 0.9, seasonal.with({{"trend", "level"}, {"bias_scaling", 0}}));
  }
}

}  // namespace

std::vector<Value> forecast_guesses(const SeriesProfile& profile, Index direct_steps) {
  Guesses guesses(profile.inputs);
  if (!profile.is_chaotic()) add_for_trends(guesses, profile);
  if (profile.is_predictable()) add_for_chaos(guesses);
  if (direct_steps > 1) add_for_noisy_cycles(guesses, profile, direct_steps);
  return guesses.list;
}

}  // namespace millpond
