#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "millpond/base/dimension.hpp"
#include "millpond/base/fields.hpp"

namespace millpond {

/// The weights of a reservoir, for one number of inputs. It never changes, so threads may share it.
/// Its running state is a separate array of numbers; Stream keeps one for you.
class Network {
 public:
  struct Sizes {
    Index inputs;
    Index features;
    Index state;
    Index scratch;
    /// False if the next state is binary or random, and so has no derivative.
    bool is_smooth = true;
    /// The inputs and the features fall into so many equal groups that are all alike.
    Index groups = 1;
    /// Roughly, the multiplications in a step.
    Index products = 0;
  };

  virtual ~Network() = default;
  virtual Sizes sizes() const = 0;

  /// Writes the first state over zeros, if that is not it.
  virtual void start(std::span<double>) const {}

  /// Throws at finite inputs that it cannot take, such as an unknown symbol.
  virtual void check_inputs(ConstView) const {}

  /// Takes one step for each row of `inputs`, and writes what it has then seen to the same row of
  /// `features`. The sizes are trusted. It allocates nothing, and gives the same bits however the
  /// rows are divided among calls. `scratch` starts as zeros, and only this network writes to it.
  virtual void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
                       View features) const = 0;

  /// The weights as data, with the "kind" of reservoir, for `restore_network`.
  virtual Value store() const = 0;
};

using NetworkPtr = std::shared_ptr<const Network>;

/// Supplies the sequences that a task is about to be trained on. Only a reservoir that adapts to
/// its input calls it.
using TrainingInputs = std::function<std::vector<Matrix>()>;

/// What a search is after, which decides how wide its ranges are.
enum class Aim { valid_time, forecast_error, supervised_loss };

/// What a reservoir is left to do, which decides what is worth trying first.
enum class Duty {
  chaos,         ///< Follow sharp, deterministic dynamics.
  noisy_series,  ///< Follow a noisy series with no help.
  slow_cycles,   ///< Average noise away, and follow a cycle that has no fixed length.
  residue,       ///< Explain what a trend leaves, with no constant features to add a slope.
  slow_residue,  ///< Both of those.
  supervised,    ///< Regress or classify.
};

/// A description of something that turns inputs into features. Every task takes any reservoir.
class Reservoir {
 public:
  virtual ~Reservoir() = default;

  /// The weights: a pure function of the description, the number of inputs and the training inputs.
  NetworkPtr build(Index inputs, const TrainingInputs& training = {}) const;

  /// The whole description, with its "kind", for `make_reservoir`.
  virtual Value settings() const = 0;

  /// Its size, for limits: units, or whatever stands for them.
  virtual Index units() const = 0;
  /// The fewest features that a readout on it takes.
  virtual Index read_units() const { return units() / groups(); }
  /// Throws OutOfMemory unless so many rows of those features can fit. A very large reservoir takes
  /// minutes to build, so jobs ask first.
  void require_room(Index rows) const;
  /// As `Network::Sizes::groups`.
  virtual Index groups() const { return 1; }

  /// A copy with some options changed, by name. An ESN also takes its activation's parameters.
  virtual std::shared_ptr<const Reservoir> with(const Value& changes) const;
  /// The names that `with` takes.
  virtual std::vector<std::string> option_names() const;

  /// The options that are worth searching, with their ranges.
  virtual std::vector<Dimension> search_space(Aim, Index /*inputs*/) const { return {}; }
  /// Settings to try before any search, which may be the task's too. By default, its own.
  virtual std::vector<Value> first_guesses(Duty duty, Index inputs) const;

  /// Row t of the result has seen row t of `inputs`. Starts afresh unless given a state.
  Matrix run(ConstView inputs, std::span<const double> state = {}) const;

 private:
  virtual NetworkPtr build_network(Index inputs, const TrainingInputs& training) const = 0;
};

using ReservoirPtr = std::shared_ptr<const Reservoir>;

/// The base of a kind whose description is one struct of options, which `list_fields` lists.
/// `Kind` has a `kind`, which is its name, and a `restore_network`. See Nvar.
template <class Kind, class Options>
class ReservoirOf : public Reservoir {
 public:
  static Kind from_settings(const Value& settings) { return Kind(read_options<Options>(settings)); }

  const Options& options() const { return options_; }
  Value settings() const override {
    return Value{{"kind", Kind::kind}}.with(write_options(options_));
  }

 private:
  friend Kind;
  explicit ReservoirOf(Options options) : options_(checked(std::move(options))) {}

  Options options_;
};

/// Each function is given a map less its "kind".
struct ReservoirKind {
  std::string name;
  std::function<ReservoirPtr(const Value& settings)> make;
  std::function<NetworkPtr(const Value& stored)> restore_network;

  template <class Kind>
  static ReservoirKind of() {
    return {
        std::string(Kind::kind),
        [](const Value& settings) { return std::make_shared<Kind>(Kind::from_settings(settings)); },
        Kind::restore_network};
  }
};

/// Lets every task, the tuner, sweeps and model files use a kind of your own, as in
/// `register_reservoir(ReservoirKind::of<Springs>())`. It replaces one of yours of the same name.
void register_reservoir(ReservoirKind kind);

/// The reservoir that `settings` describes. "kind" defaults to "esn".
ReservoirPtr make_reservoir(const Value& settings);
NetworkPtr restore_network(const Value& stored);

/// A network with a running state. A copy carries on by itself.
class Stream {
 public:
  explicit Stream(NetworkPtr network);

  /// Takes one step without allocating. The result is valid until the next call.
  std::span<const double> step(std::span<const double> input);
  /// Takes a step for each row. Throws at a NaN or infinity in `inputs`, before any step.
  Matrix run(ConstView inputs);
  /// As `run`, into the caller's memory and with nothing checked.
  void advance(ConstView inputs, View features) {
    network_->advance(inputs, state_, scratch_, features);
  }

  const Vector& state() const { return state_; }
  void set_state(std::span<const double> state);
  void reset();
  const NetworkPtr& network() const { return network_; }

  static constexpr std::string_view kind = "stream";
  Value store() const;
  static Stream restore(const Value& stored);

 private:
  NetworkPtr network_;
  Vector state_;
  Matrix scratch_;  // aligned for vector instructions, as a Vector is not
  Vector features_;
};

}  // namespace millpond
