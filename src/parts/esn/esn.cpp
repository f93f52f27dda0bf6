#include "millpond/parts/esn.hpp"

#include "base/fields.hpp"
#include "base/statistics.hpp"
#include "parts/esn/network.hpp"
#include "parts/esn/topology.hpp"

namespace millpond {
namespace {

Matrix draw_input_weights(const EsnOptions& options, Index inputs) {
  Random random(options.seed, Purpose::input_weights);
  Matrix weights(options.units, inputs);
  if (options.input_layout == InputLayout::dense) {
    for (double& weight : weights) weight = random.uniform(-1, 1);
    return weights;
  }
  require(options.units >= inputs, "block input needs at least one unit for each of the ", inputs,
          " inputs, got ", options.units, " units");
  for (Index unit = 0; unit < options.units; ++unit) {
    weights(unit, unit * inputs / options.units) = random.uniform(-1, 1);
  }
  return weights;
}

Vector draw_bias(const EsnOptions& options) {
  Random random(options.seed, Purpose::bias);
  Vector bias(options.units);
  for (double& value : bias) value = random.uniform(-1, 1);
  return bias;
}

void round_to_bits(std::span<double> weights, Index bits) {
  double largest = 0;
  Moments size;
  for (const double weight : weights) {
    largest = std::max(largest, std::abs(weight));
    if (weight != 0) size.add(std::abs(weight));
  }
  const double step = largest / (std::exp2(real(bits - 1)) - 1);
  for (double& weight : weights) {
    if (weight == 0) continue;
    weight = bits == 1 ? std::copysign(size.mean(), weight) : step * std::round(weight / step);
  }
}

/// A search varies the shares of three or more activations one by one.
std::vector<std::string> share_names(const EsnOptions& options) {
  std::vector<std::string> names;
  for (Index i = 0; options.mix && i < std::ssize(*options.mix); ++i)
    names.push_back(concat("mix_", i));
  return names;
}

}  // namespace

void list_fields(EsnOptions& options, Fields& fields) {
  fields("units", options.units, Range::count(1, limits::units));
  fields("activation", options.activation);
  fields.optional("spectral_radius", options.spectral_radius, Range::at_least(0));
  fields("leak_rate", options.leak_rate, Range::above(0, 1));
  fields("degree", options.degree, Range::above(0));
  fields("input_scaling", options.input_scaling, Range::at_least(0));
  fields("bias_scaling", options.bias_scaling, Range::at_least(0));
  fields.choice("topology", options.topology,
                {"random", "erdos_renyi", "binary", "dense", "ring", "cycle_jumps", "delay_line",
                 "orthogonal", "small_world"});
  fields.choice("input_layout", options.input_layout, {"dense", "block"});
  fields("jump", options.jump, Range::count(2, limits::units));
  fields("rewiring", options.rewiring, {0, 1});
  fields("seed", options.seed);
  fields("plastic_epochs", options.plastic_epochs, Range::count(0, limits::steps));
  fields("plastic_rate", options.plastic_rate, Range::above(0, 1));
  fields("target_mean", options.target_mean);
  fields("target_deviation", options.target_deviation, Range::above(0));
  fields.optional("recurrent_weights", options.recurrent_weights);
  fields.optional("input_weights", options.input_weights);
  fields.optional("bias_weights", options.bias_weights);
  fields.optional("mix", options.mix, Range::at_least(0));
  fields("state_noise", options.state_noise, Range::at_least(0));
  fields.optional("state_bits", options.state_bits, Range::count(1, 48));
  fields.automatic("state_range", options.state_range);
  fields.optional("weight_bits", options.weight_bits, Range::count(1, 48));
}

Esn::Esn(EsnOptions options) : options_(checked(std::move(options))) {
  const auto require_units = [&](std::string_view name, Index size) {
    require(size == options_.units, name, " must be for ", options_.units, " units, got ", size);
  };
  if (options_.leak_rate.size() > 1) require_units("leak_rate", std::ssize(options_.leak_rate));
  if (options_.recurrent_weights) {
    options_.recurrent_weights->check();
    require_units("recurrent_weights", options_.recurrent_weights->size());
  }
  if (options_.input_weights) require_units("input_weights", options_.input_weights->rows());
  if (options_.bias_weights) require_units("bias_weights", std::ssize(*options_.bias_weights));
  const Index listed = unit_activations().size();
  require(listed == 1 || listed == options_.units, "activation must list one for each of the ",
          options_.units, " units, got ", listed, "; to share the units among them, give `mix`");
  const Vector range = options_.state_range.value_or(Vector{0, 1});
  require(range.size() == 2 && range[0] < range[1],
          "state_range must be a low and a high level, got ", list_of(range).describe());
}

Activations Esn::unit_activations() const {
  return options_.mix ? options_.activation.shared_out(*options_.mix, options_.units)
                      : options_.activation;
}

Esn Esn::from_weights(EsnWeights weights, Activations activation, OneOrEach leak_rate) {
  return Esn({.units = weights.recurrent.size(),
              .activation = std::move(activation),
              .spectral_radius = std::nullopt,
              .leak_rate = std::move(leak_rate),
              .input_scaling = 1.0,
              .bias_scaling = 1.0,
              .recurrent_weights = std::move(weights.recurrent),
              .input_weights = std::move(weights.input),
              .bias_weights = std::move(weights.bias)});
}

EsnWeights Esn::weights(Index inputs) const {
  Range::count(1, limits::channels).check("inputs", inputs);
  const Index scalings = std::ssize(options_.input_scaling);
  require(scalings == 1 || scalings == inputs,
          "input_scaling must be one number, or one for each of the ", inputs, " inputs, got ",
          scalings);
  EsnWeights weights{
      scaled_recurrent_weights(options_),
      options_.input_weights ? *options_.input_weights : draw_input_weights(options_, inputs),
      options_.bias_weights ? *options_.bias_weights : draw_bias(options_)};
  require(weights.input.cols() == inputs, "the input weights supplied are for ",
          weights.input.cols(), " input channels, got ", inputs);
  for (Index unit = 0; unit < options_.units; ++unit) {
    for (Index c = 0; c < inputs; ++c) weights.input(unit, c) *= options_.input_scaling.of(c);
    weights.bias[unit] *= options_.bias_scaling;
  }
  if (const auto bits = options_.weight_bits) {
    round_to_bits(weights.recurrent.values, *bits);
    round_to_bits(weights.input, *bits);
    round_to_bits(weights.bias, *bits);
  }
  return weights;
}

Value Esn::settings() const { return Value{{"kind", kind}}.with(write_options(options_)); }
Esn Esn::from_settings(const Value& settings) { return Esn(read_options<EsnOptions>(settings)); }
NetworkPtr Esn::restore_network(const Value& stored) { return EsnNetwork::restore(stored); }

ReservoirPtr Esn::with(const Value& changes) const {
  const auto parameter_names = Activation::parameter_names();
  const auto shares = share_names(options_);
  EsnOptions changed = options_;
  Value of_esn;
  Value of_activation;
  for (const auto& [name, value] : changes.map()) {
    if (const auto share = std::ranges::find(shares, name); share != shares.end()) {
      (*changed.mix)[share - shares.begin()] = value.number(name);
    } else {
      (std::ranges::contains(parameter_names, name) ? of_activation : of_esn).set(name, value);
    }
  }
  changed = read_options(of_esn, std::move(changed));
  changed.activation = changed.activation.with(of_activation);
  return std::make_shared<Esn>(std::move(changed));
}

std::vector<std::string> Esn::option_names() const {
  std::vector<std::string> names = Reservoir::option_names();
  for (const std::string_view name : Activation::parameter_names()) names.emplace_back(name);
  names.append_range(share_names(options_));
  return names;
}

NetworkPtr Esn::build_network(Index inputs, const TrainingInputs& training) const {
  if (options_.plastic_epochs > 0 && training) {
    const std::vector<Matrix> sequences = training();
    return adapt(std::vector<ConstView>(sequences.begin(), sequences.end())).build(inputs);
  }
  return std::make_shared<EsnNetwork>(*this, inputs);
}

}  // namespace millpond
