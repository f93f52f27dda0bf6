#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "millpond/base/fields.hpp"
#include "millpond/base/random.hpp"
#include "millpond/base/sparse.hpp"
#include "millpond/parts/reservoir.hpp"
#include "millpond/parts/sorn_learning.hpp"

namespace millpond {

struct SornOptions {
  Index excitatory = 200;
  /// Empty takes a fifth of the excitatory units.
  std::optional<Index> inhibitory = {};
  /// The number of input pools: one for each symbol or, for real values, so many for each channel.
  Index symbols = 6;
  /// Units in each pool. Empty takes a twentieth of the excitatory units.
  std::optional<Index> input_units = {};
  /// The mean number of excitatory connections into an excitatory unit.
  double degree = 10;
  /// Thresholds start uniform between 0 and these.
  double te_max = 0.5;
  double ti_max = 0.5;
  /// The rate that intrinsic plasticity aims at. Empty takes twice the share of units given input.
  std::optional<double> target_rate = {};

  bool stdp = true;
  bool normalisation = true;
  bool intrinsic_plasticity = true;
  double stdp_rate = 0.001;
  double intrinsic_rate = 0.001;
  /// Inhibitory units answer the excitatory state of the step before, not of this step.
  bool delayed_inhibition = false;

  // The extension of Zheng, Dimitrakakis and Triesch (2013).
  bool inhibitory_stdp = false;
  /// The chance that an inhibitory unit reaches an excitatory one.
  double inhibitory_density = 1;
  bool pruning = false;
  bool growth = false;
  /// Of Gaussian noise on the drive of every unit.
  double noise_variance = 0;

  /// How long a task lets it adapt to the training inputs, which repeat as needed. 0 is static.
  Index plastic_steps = 50'000;
  Seed seed = 0;

  /// Output units, of which one fires at each step. Their weights learn from reward, at this rate.
  Index outputs = 0;
  double output_rate = 0.002;
  /// Rules of your own, by the names given to `register_rule`. Only adapting needs them.
  std::vector<std::string> rules = {};
};

/// The reservoir to compare a SORN with: no plasticity, and the thresholds that suit that best.
SornOptions as_static(SornOptions options);

/// Entry (i, j) of each matrix leads from unit j to unit i.
struct SornWeights {
  SparseMatrix excitatory;
  Matrix inhibitory_to_excitatory;
  Matrix excitatory_to_inhibitory;
  /// Infinite for a unit that is lesioned.
  Vector excitatory_thresholds;
  Vector inhibitory_thresholds;
  /// As `Sorn::state`. Empty is silence.
  Vector state = {};
};

/// Whether the units keep any activity of their own, apart from what the input forces.
enum class Condition { active, silent, saturated };

struct RecordOptions {
  bool plastic = false;
  /// Keep every unit's state at every step. Without it, memory is one number a step.
  bool raster = true;
  /// Measure how a flipped unit spreads.
  bool spread = false;
  /// Keep the weights and thresholds at the start, at the end, and every so many steps; 0 never.
  Index every = 0;
  /// These need `plastic`.
  Learning learning = {};
};

struct SornRecording;
namespace sorn {
struct Memory;
}

/// The self-organising recurrent network of Lazar, Pipa and Triesch (2009): binary excitatory and
/// inhibitory units, whose weights and thresholds adapt to the input. docs/sorn.md has the rules.
///
/// Its own calls take a column of symbols from 0 up, or no columns for no input. A task gives it
/// real values, which enter by a population code. Its features are the excitatory spikes; its state
/// is those, the inhibitory spikes, and the number of steps taken.
class Sorn final : public Reservoir {
 public:
  explicit Sorn(const SornOptions& options = {});
  /// Tasks use it as it is: `plastic_steps` becomes 0, and the sizes are those of the weights.
  /// Inhibitory units are put in order of threshold, as they always are.
  static Sorn from_weights(const SornWeights& weights, SornOptions options = {});

  /// The network after these steps with plasticity on. It carries on from where the last `adapt`
  /// or `record` ended, so pieces give the same spikes as the whole. Tasks then keep it frozen.
  Sorn adapt(ConstView symbols, Learning learning = {}) const;
  SornRecording record(ConstView symbols, const RecordOptions& options = {}) const;
  /// A copy in which these excitatory units never fire, whatever their input. Their synapses stay.
  Sorn lesion(std::span<const Index> units) const;
  /// A new network with the options of `as_static`, and the same lesions.
  Sorn static_twin() const;

  const SornOptions& options() const { return options_; }
  SornWeights weights() const;
  /// Where the last `adapt` or `record` ended, for `run`.
  Vector state() const;

  Index units() const override { return options_.excitatory; }
  Value settings() const override;
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  static Sorn from_settings(const Value& settings);
  static NetworkPtr restore_network(const Value& stored);

  static constexpr std::string_view kind = "sorn";
  Value store() const { return settings(); }
  static Sorn restore(const Value& stored) { return from_settings(stored.without("kind")); }

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
  sorn::Memory memory() const;

  SornOptions options_;
  std::shared_ptr<const sorn::Memory> learned_;  // null while it is as the seed draws it
};

struct SornRecording {
  /// The network afterwards.
  Sorn network;
  /// (steps, units), if a raster was asked for. The pseudo-state is what the excitatory units would
  /// have done without this step's input; it is never fed back.
  Matrix spikes = {};
  Matrix pseudo_spikes = {};
  Matrix inhibitory_spikes = {};
  /// The number of excitatory spikes at each step.
  Vector activity = {};
  /// How many units differ, on average, one step after one is flipped. Above 1 is supercritical.
  std::optional<double> spread = {};
  /// Over the last thousand steps.
  Condition condition = Condition::active;
  /// The output unit that fired at each step, if there are any.
  std::vector<Index> outputs = {};

  struct Snapshot {
    Index step;
    SparseMatrix excitatory;
    Vector thresholds;
  };
  std::vector<Snapshot> course = {};
};

void list_fields(SornOptions& options, Fields& fields);

}  // namespace millpond
