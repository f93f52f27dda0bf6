#include "millpond/parts/sorn.hpp"

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "parts/sorn/named_rules.hpp"
#include "parts/sorn/network.hpp"
#include "parts/sorn/recorder.hpp"

namespace millpond {

using sorn::InputCode;
using sorn::Layout;
using sorn::Learner;
using sorn::Memory;
using sorn::Wiring;

namespace {

constexpr Index steps_between_checkpoints = 64;

Learning with_own_rules(Learning learning, const SornOptions& options) {
  for (const std::string& name : options.rules) learning.rules.push_back(sorn::rule_named(name));
  return learning;
}

}  // namespace

void list_fields(SornOptions& options, Fields& fields) {
  fields("excitatory", options.excitatory, Range::count(2, limits::units));
  fields.automatic("inhibitory", options.inhibitory, Range::count(1, limits::units));
  fields("symbols", options.symbols, Range::count(0, limits::units));
  fields.automatic("input_units", options.input_units, Range::count(1, limits::units));
  fields("degree", options.degree, Range::above(0));
  fields("te_max", options.te_max, Range::at_least(0));
  fields("ti_max", options.ti_max, Range::at_least(0));
  fields.automatic("target_rate", options.target_rate, Range::above(0, 1));
  fields("stdp", options.stdp);
  fields("normalisation", options.normalisation);
  fields("intrinsic_plasticity", options.intrinsic_plasticity);
  fields("stdp_rate", options.stdp_rate, {0, 1});
  fields("intrinsic_rate", options.intrinsic_rate, {0, 1});
  fields("delayed_inhibition", options.delayed_inhibition);
  fields("inhibitory_stdp", options.inhibitory_stdp);
  fields("inhibitory_density", options.inhibitory_density, Range::above(0, 1));
  fields("pruning", options.pruning);
  fields("growth", options.growth);
  fields("noise_variance", options.noise_variance, Range::at_least(0));
  fields("plastic_steps", options.plastic_steps, Range::count(0, limits::steps));
  fields("seed", options.seed);
  fields("outputs", options.outputs, Range::count(0, limits::units));
  fields("output_rate", options.output_rate, {0, 1});
  fields("rules", options.rules);
}

SornOptions as_static(SornOptions options) {
  options.te_max = 0.75;
  options.ti_max = 1.4;
  options.plastic_steps = 0;
  return options;
}

Sorn::Sorn(const SornOptions& options) : options_(Layout(checked(options), 1).options) {}

Sorn Sorn::from_weights(const SornWeights& weights, SornOptions options) {
  options.excitatory = weights.excitatory.size();
  options.inhibitory = std::ssize(weights.inhibitory_thresholds);
  options.plastic_steps = 0;
  return from_settings(write_options(options).with({{"learned", sorn::to_value(weights)}}));
}

Memory Sorn::memory() const {
  if (learned_) return *learned_;
  return {Wiring(draw_weights(Layout(options_, 1))), state(), sorn::OutputLayer(options_)};
}

SornWeights Sorn::weights() const {
  SornWeights weights = memory().wiring.weights();
  weights.state = state();
  return weights;
}

Sorn Sorn::lesion(std::span<const Index> units) const {
  Memory hurt = memory();
  for (const Index unit : units) {
    Range::count(0, options_.excitatory - 1).check("a lesioned unit", unit);
    hurt.wiring.thresholds(0, unit) = infinity;
    hurt.state[unit] = 0;
  }
  Sorn network = *this;
  network.learned_ = std::make_shared<const Memory>(std::move(hurt));
  return network;
}

Sorn Sorn::static_twin() const {
  std::vector<Index> lesioned;
  for (Index unit = 0; learned_ && unit < options_.excitatory; ++unit) {
    if (learned_->wiring.thresholds(0, unit) == infinity) lesioned.push_back(unit);
  }
  const Sorn twin(as_static(options_));
  return lesioned.empty() ? twin : twin.lesion(lesioned);
}

Vector Sorn::state() const {
  return learned_ ? learned_->state : Vector(Layout(options_, 1).state_size());
}

Sorn Sorn::adapt(ConstView symbols, Learning learning) const {
  return record(symbols, {.plastic = true, .raster = false, .learning = std::move(learning)})
      .network;
}

SornRecording Sorn::record(ConstView symbols, const RecordOptions& options) const {
  Range::count(0, limits::steps).check("the number of steps", symbols.rows);
  const Layout layout(options_, symbols.cols);
  const InputCode code = InputCode::for_symbols(layout);
  code.check(symbols, layout);
  require(options.plastic || (!options.learning.reward && options.learning.rules.empty()),
          "a reward or a rule needs plasticity on");
  SornRecording recording{.network = *this};
  sorn::Recorder recorder(recording, options, layout, symbols.rows);
  Learner learner(layout, code, memory(),
                  options.plastic && symbols.rows > 0 ? with_own_rules(options.learning, options_)
                                                      : Learning());
  recorder.see_weights(0, learner);
  in_pieces(symbols.rows, steps_between_checkpoints, [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t) {
      learner.step(symbols.row(t), options.plastic);
      recorder.see_activity(t, learner);
      if (options.plastic) learner.learn(t);
      recorder.see_weights(t + 1, learner);
    }
  });
  recorder.finish();
  recording.network.learned_ = std::make_shared<const Memory>(std::move(learner).finish());
  if (options.plastic) recording.network.options_.plastic_steps = 0;
  return recording;
}

NetworkPtr Sorn::build_network(Index inputs, const TrainingInputs& training) const {
  const Layout layout(options_, inputs);
  if (!training)
    return std::make_shared<sorn::SornNetwork>(layout, memory().wiring,
                                               InputCode::for_symbols(layout));

  require(options_.symbols >= 2, "a SORN needs at least 2 symbols to code real values, got ",
          options_.symbols);
  const std::vector<Matrix> sequences = training();
  const InputCode code = InputCode::spanning(sequences);
  require(all_finite(code.low), "a SORN needs at least one row to train on");
  Learner learner(layout, code, memory(),
                  options_.plastic_steps > 0 ? with_own_rules({}, options_) : Learning());
  for (Index left = options_.plastic_steps, s = 0; left > 0; s = (s + 1) % std::ssize(sequences)) {
    for (Index t = 0; t < sequences[s].rows() && left > 0; ++t) {
      if (--left % steps_between_checkpoints == 0) checkpoint();
      learner.step(sequences[s].row(t), true);
      learner.learn(t);
    }
  }
  return std::make_shared<sorn::SornNetwork>(layout, std::move(learner).finish().wiring, code);
}

Value Sorn::settings() const {
  const Value learned = learned_ ? learned_->store() : Value();
  return Value{{"kind", kind}}.with(write_options(options_)).with({{"learned", learned}});
}

std::vector<Dimension> Sorn::search_space(Aim, Index) const {
  if (learned_) return {};
  return {{.name = "te_max", .low = 0.1, .high = 1}, {.name = "ti_max", .low = 0.2, .high = 1.5}};
}

NetworkPtr Sorn::restore_network(const Value& stored) { return sorn::SornNetwork::restore(stored); }

Sorn Sorn::from_settings(const Value& settings) {
  Sorn network(read_options<SornOptions>(settings.without("learned")));
  const Value* learned = settings.find("learned");
  if (learned == nullptr || learned->is_none()) return network;
  network.learned_ =
      std::make_shared<const Memory>(Memory::restore(*learned, Layout(network.options_, 1)));
  return network;
}

}  // namespace millpond
