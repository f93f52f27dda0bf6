#include <algorithm>

#include "base/checks.hpp"
#include "millpond/parts/esn.hpp"

// What the tuner tries for an ESN.

namespace millpond {
namespace {

constexpr Index most_channels_scaled_apart = 8;

std::vector<Dimension> activation_space(bool is_precise) {
  const auto with = [](std::vector<std::string> names) {
    return Dimension::Condition{"activation", std::move(names)};
  };
  const Value::List smooth{"tanh", "sin",      "swish",   "gelu",         "logish",
                           "mish", "softplus", "sigmoid", "shifted_tanh", "rational"};
  const Value::List plain{"tanh",    "identity",     "sin",     "swish",
                          "sigmoid", "shifted_tanh", "rational"};
  const auto rational = with({"rational"});
  return {
      {.name = "activation", .choices = is_precise ? smooth : plain},
      {.name = "beta",
       .low = 0.1,
       .high = 3,
       .log = true,
       .only_with = with({"swish", "monotonic_swish"})},
      {.name = "shift", .low = 0, .high = 3, .only_with = with({"shifted_tanh"})},
      {.name = "slope", .low = -1, .high = 1, .only_with = with({"leaky_relu"})},
      {.name = "a2", .low = 0, .high = 1, .only_with = rational},
      {.name = "a3", .low = -0.3, .high = 0.3, .only_with = rational},
      {.name = "b2", .low = 0.01, .high = 1, .log = true, .only_with = rational},
      {.name = "b4",
       .low = 1e-4,
       .high = 0.3,
       .log = true,
       .zero_share = 0.1,
       .only_with = rational},
  };
}

std::vector<Dimension> mix_space(const EsnOptions& options) {
  if (options.activation.size() == 2) return {{.name = "mix"}};
  std::vector<Dimension> space;
  for (Index i = 0; i < options.activation.size(); ++i)
    space.push_back({.name = concat("mix_", i), .low = 0.02, .high = 1, .log = true});
  return space;
}

}  // namespace

std::vector<Dimension> Esn::search_space(Aim aim, Index inputs) const {
  const bool is_precise = aim == Aim::valid_time;
  // A user's own curve, or a list of them, stands for a device, which a search cannot change.
  const bool is_given = options_.activation.size() > 1 || options_.activation.of(0).is_custom();
  std::vector<Dimension> space = options_.mix && options_.activation.size() > 1
                                     ? mix_space(options_)
                                 : is_given ? std::vector<Dimension>()
                                            : activation_space(is_precise);
  const auto add = [&](std::string name, double low, double high) -> Dimension& {
    return space.emplace_back(
        Dimension{.name = std::move(name), .low = low, .high = high, .log = true});
  };
  add("input_scaling", is_precise ? 0.01 : 0.02, 3);
  for (Index c = 0; inputs > 1 && inputs <= most_channels_scaled_apart && c < inputs; ++c)
    add(concat("input_scaling_", c), 1.0 / 8, 8).shares = "input_scaling";
  add("bias_scaling", 0.05, 4).zero_share = aim == Aim::forecast_error ? 0.15 : 0;
  add("spectral_radius", is_precise ? 0.005 : 0.1, 1.5).zero_share = is_precise ? 0.1 : 0;
  add("leak_rate", 0.05, 1).top_share = 0.2;
  return space;
}

std::vector<Value> Esn::first_guesses(Duty duty, Index inputs) const {
  // With many channels, each must weigh less for the units to stay out of saturation.
  const double share = duty == Duty::supervised ? 1 : std::min(1.0, 2 / std::sqrt(real(inputs)));
  const auto guess = [&](const char* activation, double input_scaling, double radius, double bias,
                         const Value& more = {}) {
    Value settings{{"activation", activation},
                   {"input_scaling", input_scaling * share},
                   {"spectral_radius", radius},
                   {"bias_scaling", bias},
                   {"leak_rate", 1}};
    for (Index c = 0; c < std::min(inputs, most_channels_scaled_apart); ++c)
      settings.set(concat("input_scaling_", c), 1);
    return settings.with(more);
  };
  const Value squares{{"include_squares", true}};
  const auto leaking = [](double rate) { return Value{{"leak_rate", rate}}; };
  switch (duty) {
    case Duty::chaos:
      return {guess("sin", 0.35, 0, 2, squares),
              guess("tanh", 0.1, 0.5, 1),
              guess("sin", 1, 0, 2, squares),
              guess("tanh", 0.5, 0.9, 1, leaking(0.4)),
              guess("swish", 0.5, 0.3, 1, {{"beta", 0.6}}),
              guess("sin", 0.4, 0.4, 2, squares),
              guess("tanh", 0.3, 0, 2, squares),
              guess("tanh", 0.3, 0.8, 1, squares.with({{"noise", 1e-3}}))};
    case Duty::noisy_series:
      return {guess("tanh", 0.5, 0.9, 1)};
    case Duty::residue:
      return {guess("tanh", 0.2, 0.8, 0, {{"units", 20}})};
    case Duty::supervised:
      return {guess("tanh", 0.3, 0.6, 1), guess("tanh", 0.05, 0.9, 0.2, squares),
              guess("tanh", 0.3, 0.9, 1, leaking(0.3)), guess("tanh", 0.1, 0.9, 0.3)};
    default:
      const double bias = duty == Duty::slow_cycles ? 1 : 0;
      return {guess("tanh", 0.3, 0.9, bias, leaking(0.3)),
              guess("tanh", 0.3, 0.9, bias, leaking(0.07))};
  }
}

}  // namespace millpond
