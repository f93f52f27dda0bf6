#include "parts/sorn/recorder.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/memory.hpp"

namespace millpond::sorn {

Recorder::Recorder(SornRecording& recording, const RecordOptions& options, const Layout& layout,
                   Index steps)
    : recording_(recording),
      options_(options),
      layout_(layout),
      steps_(steps),
      flips_(layout.options.seed, Purpose::perturbation),
      first_judged_(steps < 50 ? steps : std::max(steps / 2, steps - 1000)) {
  Range::at_least(0).check("every", options.every);
  recording.activity.resize(steps);
  if (!options.raster) return;
  recording.spikes = Matrix::uninitialised(steps, layout.excitatory);
  recording.pseudo_spikes = Matrix::uninitialised(steps, layout.excitatory);
  recording.inhibitory_spikes = Matrix::uninitialised(steps, layout.inhibitory);
}

void Recorder::see_activity(Index step, const Learner& learner) {
  const Dynamics& dynamics = learner.dynamics();
  const auto would_fire = [](double margin) { return margin >= 0; };
  recording_.activity[step] = real(dynamics.now.count);
  if (learner.output()) recording_.outputs.push_back(*learner.output());
  if (step >= first_judged_) {
    fired_ += real(std::ranges::count_if(dynamics.margins, would_fire));
    seen_ += real(dynamics.margins.size());
  }
  if (options_.spread) changes_ += dynamics.changes_from_flipping(flips_.below(layout_.excitatory));
  if (!options_.raster) return;
  std::ranges::copy(dynamics.now.flags, recording_.spikes.row(step).begin());
  std::ranges::copy(dynamics.inhibitory_now, recording_.inhibitory_spikes.row(step).begin());
  std::ranges::transform(dynamics.margins, recording_.pseudo_spikes.row(step).begin(), would_fire);
}

void Recorder::see_weights(Index steps, const Learner& learner) {
  if (options_.every == 0 || (steps % options_.every != 0 && steps != steps_)) return;
  const Wiring& wiring = learner.wiring();
  if (steps == 0) {
    require_memory(2 * real(steps_ / options_.every) *
                       real(std::ssize(wiring.synapses.values) + wiring.excitatory()),
                   "recording the weights every ", options_.every, " steps");
  }
  recording_.course.push_back({steps, wiring.excitatory_weights(), wiring.excitatory_thresholds()});
}

void Recorder::finish() {
  if (options_.spread) recording_.spread = real(changes_) / real(steps_);
  recording_.condition = fired_ < 0.001 * seen_  ? Condition::silent
                         : fired_ > 0.95 * seen_ ? Condition::saturated
                                                 : Condition::active;
}

}  // namespace millpond::sorn
