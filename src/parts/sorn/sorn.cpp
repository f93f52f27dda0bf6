#include "millpond/parts/sorn.hpp"

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "parts/sorn/network.hpp"
#include "parts/sorn/plasticity.hpp"

namespace millpond {

using sorn::InputCode;
using sorn::Layout;
using sorn::Learner;
using sorn::Memory;
using sorn::Wiring;

namespace {

constexpr Index steps_between_checkpoints = 64;

/// Judges from the pseudo-state, which the input does not force.
class ConditionWatch {
 public:
  explicit ConditionWatch(Index steps)
      : first_step_(steps < fewest_steps ? steps : std::max(steps / 2, steps - 1000)) {}

  void see(Index step, std::span<const double> margins) {
    if (step < first_step_) return;
    fired_ += real(std::ranges::count_if(margins, [](double margin) { return margin >= 0; }));
    seen_ += real(margins.size());
  }
  Condition condition() const {
    if (fired_ < 0.001 * seen_) return Condition::silent;
    return fired_ > 0.95 * seen_ ? Condition::saturated : Condition::active;
  }

 private:
  static constexpr Index fewest_steps = 50;
  Index first_step_;
  double fired_ = 0;
  double seen_ = 0;
};

void keep_raster_row(const sorn::Dynamics& dynamics, Index t, SornRecording& recording) {
  std::ranges::copy(dynamics.now.flags, recording.spikes.row(t).begin());
  std::ranges::copy(dynamics.inhibitory_now, recording.inhibitory_spikes.row(t).begin());
  std::ranges::transform(dynamics.margins, recording.pseudo_spikes.row(t).begin(),
                         [](double margin) { return margin >= 0 ? 1.0 : 0.0; });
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
  Sorn network(options);
  network.learned_ = std::make_shared<const Memory>(Memory{Wiring(weights), network.state()});
  return network;
}

Memory Sorn::memory() const {
  return learned_ ? *learned_ : Memory{Wiring(draw_weights(Layout(options_, 1))), state()};
}

SornWeights Sorn::weights() const { return memory().wiring.weights(); }

Vector Sorn::state() const {
  return learned_ ? learned_->state : Vector(Layout(options_, 1).state_size());
}

Sorn Sorn::adapt(ConstView symbols) const {
  return record(symbols, {.plastic = true, .raster = false}).network;
}

SornRecording Sorn::record(ConstView symbols, const RecordOptions& options) const {
  Range::count(0, limits::steps).check("the number of steps", symbols.rows);
  const Layout layout(options_, symbols.cols);
  const InputCode code = InputCode::for_symbols(layout);
  code.check(symbols, layout);
  SornRecording recording{.network = *this, .activity = Vector(symbols.rows)};
  if (options.raster) {
    recording.spikes = Matrix::uninitialised(symbols.rows, layout.excitatory);
    recording.pseudo_spikes = Matrix::uninitialised(symbols.rows, layout.excitatory);
    recording.inhibitory_spikes = Matrix::uninitialised(symbols.rows, layout.inhibitory);
  }
  Learner learner(layout, code, memory());
  ConditionWatch watch(symbols.rows);
  Random flips(options_.seed, Purpose::perturbation);
  Index changes = 0;
  in_pieces(symbols.rows, steps_between_checkpoints, [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t) {
      const sorn::Dynamics& dynamics = learner.step(symbols.row(t), options.plastic);
      recording.activity[t] = real(dynamics.now.count);
      watch.see(t, dynamics.margins);
      if (options.raster) keep_raster_row(dynamics, t, recording);
      if (options.spread) changes += dynamics.changes_from_flipping(flips.below(layout.excitatory));
      if (options.plastic) learner.learn();
    }
  });
  recording.network.learned_ = std::make_shared<const Memory>(std::move(learner).finish());
  if (options.plastic) recording.network.options_.plastic_steps = 0;
  if (options.spread) recording.spread = real(changes) / real(symbols.rows);
  recording.condition = watch.condition();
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
  Learner learner(layout, code, memory());
  for (Index left = options_.plastic_steps, s = 0; left > 0; s = (s + 1) % std::ssize(sequences)) {
    for (Index t = 0; t < sequences[s].rows() && left > 0; ++t) {
      if (--left % steps_between_checkpoints == 0) checkpoint();
      learner.step(sequences[s].row(t), true);
      learner.learn();
    }
  }
  return std::make_shared<sorn::SornNetwork>(layout, std::move(learner).finish().wiring, code);
}

Value Sorn::settings() const {
  const Value learned =
      learned_ ? learned_->wiring.store().with({{"state", learned_->state}}) : Value();
  return Value{{"kind", kind}}.with(write_options(options_)).with({{"learned", learned}});
}

std::vector<Dimension> Sorn::search_space(Aim, Index) const {
  return {{.name = "te_max", .low = 0.1, .high = 1}, {.name = "ti_max", .low = 0.2, .high = 1.5}};
}

NetworkPtr Sorn::restore_network(const Value& stored) { return sorn::SornNetwork::restore(stored); }

Sorn Sorn::from_settings(const Value& settings) {
  Sorn network(read_options<SornOptions>(settings.without("learned")));
  const Value* learned = settings.find("learned");
  if (learned == nullptr || learned->is_none()) return network;
  const Layout layout(network.options_, 1);
  const Value* state = learned->find("state");
  Memory memory{Wiring::restore(*learned), {}};
  sorn::require_same_units(layout, memory.wiring);
  memory.state = state != nullptr ? state->numbers() : network.state();
  require_channels("state", as_row(memory.state), layout.state_size());
  network.learned_ = std::make_shared<const Memory>(std::move(memory));
  return network;
}

}  // namespace millpond
