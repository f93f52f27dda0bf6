#include "parts/sorn/plasticity.hpp"

#include <algorithm>
#include <bit>

#include "base/checks.hpp"
#include "base/vector_ops.hpp"

namespace millpond::sorn {
namespace {

/// Flags are exactly 0 or 1, and 1 has this bit set. Reading it avoids a branch.
Index as_count(double flag) { return static_cast<Index>(std::bit_cast<std::uint64_t>(flag) >> 61); }

}  // namespace

Learner::Learner(const Layout& layout, const InputCode& code, Memory memory, Learning learning)
    : layout_(layout),
      code_(code),
      wiring_(std::move(memory.wiring)),
      state_(std::move(memory.state)),
      output_layer_(std::move(memory.output)),
      learning_(std::move(learning)) {
  if (!learning_.rules.empty()) {  // which see the values as weights, so the scales stay at 1
    wiring_.synapses = wiring_.excitatory_weights().transposed();
    std::ranges::fill(wiring_.scales, 1.0);
  }
  make_room();
  for (Index k = 0; layout.options.inhibitory_stdp && k < layout.inhibitory; ++k) {
    Integers& targets = inhibitory_targets_.emplace_back();
    for (std::int32_t i = 0; i < layout.excitatory; ++i) {
      if (wiring_.inhibition(k, i) > 0) targets.push_back(i);
    }
  }
}

void Learner::make_room() {
  if (dynamics_) dynamics_->save(state_);
  room_ = std::ssize(wiring_.synapses.values) * (layout_.options.growth ? 2 : 1) + 1;
  scratch_ = Matrix(1, Dynamics::scratch_size(layout_, room_));
  dynamics_.emplace(layout_, wiring_, code_, room_, scratch_, state_);
  changed_.resize(2 * room_);
  changes_.resize(2 * room_);
}

void Learner::step(std::span<const double> input, bool plastic) {
  dynamics_->step(
      input, plastic && layout_.options.intrinsic_plasticity ? wiring_.thresholds.data() : nullptr);
  if (output_layer_.size() > 0)
    output_ = output_layer_.choose(dynamics_->now.units.first(dynamics_->now.count));
}

void Learner::learn(Index index) {
  constexpr Index steps_between_normalising = 256;
  const SornOptions& options = layout_.options;
  const Spikes& now = dynamics_->now;
  SornStep step{index, dynamics_->before.flags, now.flags, output_};
  if (learning_.reward) {
    step.reward = learning_.reward(step);
    require(std::isfinite(step.reward), "the reward at step ", index, " is ", step.reward);
    if (output_)
      output_layer_.learn(*output_, now.units.first(now.count), step.reward, options.output_rate);
  }
  if (options.stdp && step.reward != 0) apply_stdp(step.reward);
  if (!learning_.rules.empty()) apply_rules(step);
  if (options.inhibitory_stdp) apply_inhibitory_stdp();
  const bool pruned = options.pruning && prune();
  const bool grew = options.growth && grow();
  if (std::ssize(wiring_.synapses.values) >= room_) {
    make_room();
  } else if (pruned || grew) {
    dynamics_->now.list_synapses(wiring_.synapses);
  }
  if (options.normalisation &&
      (pruned || needs_normalising_ || dynamics_->steps % steps_between_normalising == 1)) {
    normalise_explicitly();
  }
}

void Learner::apply_rules(const SornStep& step) {
  SparseMatrix& synapses = wiring_.synapses;
  sources_.clear();
  for (std::int32_t unit = 0; unit < synapses.size(); ++unit)
    sources_.resize(synapses.starts[unit + 1], unit);
  const Vector old_thresholds = wiring_.excitatory_thresholds();
  const auto thresholds = wiring_.thresholds.row(0).first(layout_.excitatory);
  for (const PlasticityRule& rule : learning_.rules)
    rule(step, {sources_, synapses.columns, synapses.values, thresholds});
  bool is_finite = all_finite(synapses.values);
  for (double& weight : synapses.values) weight = std::clamp(weight, 0.0, 1.0);
  for (Index unit = 0; unit < layout_.excitatory; ++unit) {
    const bool is_lesioned = old_thresholds[unit] == infinity;
    is_finite &= is_lesioned || std::isfinite(thresholds[unit]);
    if (is_lesioned) thresholds[unit] = infinity;
  }
  require(is_finite, "a rule left a weight or threshold that is not finite, at step ", step.index);
  needs_normalising_ = true;
}

void Learner::apply_stdp(double reward) {
  // A punishment is the same rule with time reversed.
  const Spikes& before = reward > 0 ? dynamics_->before : dynamics_->now;
  const Spikes& now = reward > 0 ? dynamics_->now : dynamics_->before;
  const std::int32_t* const targets = wiring_.synapses.columns.data();
  double* const values = wiring_.synapses.values.data();
  double* const scales = wiring_.scales.data();
  std::int32_t* const changed = changed_.data();

  double* const changes = changes_.data();
  const double rate = layout_.options.stdp_rate * std::abs(reward);

  Index count = 0;
  const auto select = [&](const Spikes& sources, const double* target_flags) {
    Index next = count;
#pragma GCC unroll 4
    for (const std::int32_t k : sources.synapses.first(sources.synapse_count)) {
      changed[next] = k;
      next += as_count(target_flags[targets[k]]);
    }
    return count = next;
  };
  const Index strengthened = select(before, now.flags.data());
  select(now, before.flags.data());

  // A synapse may be in both lists, so the rise is clipped only after the fall.
  for (Index n = 0; n < strengthened; ++n)
    values[changed[n]] += changes[n] = rate * scales[targets[changed[n]]];
  for (Index n = strengthened; n < count; ++n) {
    const std::int32_t k = changed[n];
    values[k] += changes[n] = -std::min(rate * scales[targets[k]], values[k]);
  }
  for (Index n = 0; n < strengthened; ++n) {
    const std::int32_t k = changed[n];
    const double clipped = std::min(values[k], scales[targets[k]]);
    changes[n] += clipped - values[k];
    values[k] = clipped;
  }
  for (Index n = 0; layout_.options.normalisation && n < count; ++n) {
    const double scale = scales[targets[changed[n]]] += changes[n];
    if (scale < 1e-2 || scale > 1e2) needs_normalising_ = true;
  }
}

void Learner::normalise_explicitly() {
  SparseMatrix& synapses = wiring_.synapses;
  Vector sums(layout_.excitatory);
  for (size_t k = 0; k < synapses.values.size(); ++k)
    sums[synapses.columns[k]] += synapses.values[k];
  // A row that nothing has changed keeps its bits.
  for (double& sum : sums) sum = sum == 0 || std::abs(sum - 1) < 1e-14 ? 1 : sum;
  for (size_t k = 0; k < synapses.values.size(); ++k)
    synapses.values[k] /= sums[synapses.columns[k]];
  std::ranges::fill(wiring_.scales, 1.0);
  needs_normalising_ = false;
}

bool Learner::prune() {
  constexpr double least_weight = 1e-10;
  SparseMatrix& synapses = wiring_.synapses;
  const auto is_weak = [&](Index k) {
    return synapses.values[k] < least_weight * wiring_.scales(0, synapses.columns[k]);
  };
  Index weak = 0;
  for (Index k = 0; k < std::ssize(synapses.values); ++k) weak += is_weak(k) ? 1 : 0;
  if (weak == 0) return false;
  SparseMatrix kept;
  for (Index source = 0; source < synapses.size(); ++source) {
    for (Index k = synapses.starts[source]; k < synapses.starts[source + 1]; ++k) {
      if (!is_weak(k)) kept.add(synapses.columns[k], synapses.values[k]);
    }
    kept.end_row();
  }
  synapses = std::move(kept);
  return true;
}

bool Learner::grow() {
  constexpr double new_weight = 0.001;
  constexpr double chance_per_pair = 0.1 / (200 * 199);
  SparseMatrix& synapses = wiring_.synapses;
  const Index units = layout_.excitatory;
  const Index pairs = units * (units - 1);
  Random random(layout_.options.seed, Purpose::growth, dynamics_->steps);
  const auto wanted = static_cast<Index>(chance_per_pair * real(pairs) + random.uniform());
  Index grown = 0;
  while (grown < wanted && std::ssize(synapses.values) < pairs) {
    const Index source = random.below(units);
    const auto target = static_cast<std::int32_t>(random.below(units));
    const auto first = synapses.columns.begin() + synapses.starts[source];
    const auto last = synapses.columns.begin() + synapses.starts[source + 1];
    const auto place = std::lower_bound(first, last, target);
    if (target == source || (place != last && *place == target)) continue;
    double& scale = wiring_.scales(0, target);
    synapses.values.insert(synapses.values.begin() + (place - synapses.columns.begin()),
                           new_weight * scale);
    synapses.columns.insert(place, target);
    for (Index later = source + 1; later <= units; ++later) ++synapses.starts[later];
    // The unit may have had no synapses at all, in which case its scale is not their sum.
    needs_normalising_ = true;
    ++grown;
  }
  return grown > 0;
}

void Learner::apply_inhibitory_stdp() {
  constexpr double rate = 0.001;
  constexpr double rounding = 1e-12;  // a weight reset to the rate and then lowered by it is 0
  const double on_spike = rate * (1 + 1 / layout_.target_rate);
  const View weights = wiring_.inhibition.slice_rows(0, layout_.inhibitory);
  for (Index k = 0; k < weights.rows; ++k) {
    if (dynamics_->inhibitory_before[k] == 0) continue;
    for (const Index i : inhibitory_targets_[k]) {
      const double weight = weights(k, i) + on_spike * dynamics_->now.flags[i] - rate;
      weights(k, i) = weight <= rounding ? rate : std::min(weight, 1.0);
    }
  }
  Vector sums(layout_.excitatory);
  for (Index k = 0; k < weights.rows; ++k) {
    for (const Index i : inhibitory_targets_[k]) sums[i] += weights(k, i);
  }
  for (double& sum : sums) sum = 1 / sum;
  for (Index k = 0; k < weights.rows; ++k) {
    for (const Index i : inhibitory_targets_[k]) weights(k, i) *= sums[i];
  }
}

Memory Learner::finish() && {
  dynamics_->save(state_);
  if (layout_.options.inhibitory_stdp) wiring_.sum_inhibition();
  return {std::move(wiring_), std::move(state_), std::move(output_layer_)};
}

}  // namespace millpond::sorn
