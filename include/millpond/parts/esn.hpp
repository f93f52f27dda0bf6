#pragma once

#include <optional>

#include "millpond/base/fields.hpp"
#include "millpond/base/random.hpp"
#include "millpond/base/sparse.hpp"
#include "millpond/parts/activations.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// One number for all, or one for each.
struct OneOrEach : Vector {
  OneOrEach(double all) : Vector{all} {}
  OneOrEach(std::initializer_list<double> each) : Vector(each) {}
  OneOrEach(Vector each) : Vector(std::move(each)) {}
  double of(Index item) const { return (*this)[size() == 1 ? 0 : item]; }
};

/// The recurrent connections, before they are scaled to the spectral radius.
enum class Topology {
  /// `degree` random sources for each unit; weights U(−1, 1). Eight neighbouring units read
  /// neighbouring sources, which one vector instruction can fetch.
  random,
  erdos_renyi,  ///< Each pair independently, with probability degree / units; weights U(−1, 1).
  binary,       ///< The same pairs as erdos_renyi, with every weight 1.
  dense,        ///< Every pair; weights U(−1, 1).
  ring,         ///< Each unit feeds the next, and the last feeds the first.
  cycle_jumps,  ///< A ring, with two-way links of half its weight between every `jump`-th unit.
  delay_line,   ///< An open ring. Its radius is 0, so `spectral_radius` sets the link weight.
  orthogonal,   ///< A dense, uniformly random orthogonal matrix.
  small_world,  ///< Links from the `degree` nearest on a ring, each moved with chance `rewiring`.
};

enum class InputLayout {
  dense,  ///< Every unit sees every input.
  block,  ///< Each unit sees one input, in near-equal blocks of units.
};

struct EsnOptions {
  Index units = 300;
  /// One for all units, or one for each; or, with a `mix`, the few that the units share out.
  Activations activation = "tanh";
  /// Empty leaves the recurrent weights as drawn or supplied.
  std::optional<double> spectral_radius = 0.6;
  /// In (0, 1]; one for all units, or one for each.
  OneOrEach leak_rate = 1.0;
  double degree = 6;
  /// Multiplies the input weights, which are U(−1, 1); one for all inputs, or one for each.
  OneOrEach input_scaling = 0.3;
  /// Multiplies the bias, which is U(−1, 1).
  double bias_scaling = 1.0;
  Topology topology = Topology::random;
  InputLayout input_layout = InputLayout::dense;
  Index jump = 8;
  double rewiring = 0.1;
  Seed seed = 0;

  /// Passes of intrinsic plasticity over a task's training inputs. It moves each unit's gain and
  /// bias so that its output comes nearer to a normal distribution with this mean and deviation.
  Index plastic_epochs = 0;
  double plastic_rate = 5e-4;
  double target_mean = 0;
  double target_deviation = 0.2;

  // Each of these replaces a random draw. The radius and the scalings still apply to it.
  std::optional<SparseMatrix> recurrent_weights = {};
  std::optional<Matrix> input_weights = {};  ///< (units, inputs)
  std::optional<Vector> bias_weights = {};

  /// The share of the units that each of the activations gets. For two, the second's will do.
  std::optional<Vector> mix = {};
  /// The deviation of Gaussian noise that is added to each state at each step. It follows from the
  /// seed and the inputs so far, so that different sequences meet different noise.
  double state_noise = 0;
  /// Rounds each state, after any noise, to one of 2^bits levels that span `state_range`.
  std::optional<Index> state_bits = {};
  /// The lowest and highest state. With bits, empty spans the activation over its `working_inputs`.
  std::optional<Vector> state_range = {};
  /// Rounds each of A, W_in and b, once scaled, to 2^bits − 1 levels about 0 that reach its largest
  /// entry. One bit keeps signs, at the mean size.
  std::optional<Index> weight_bits = {};
};

struct EsnWeights {
  SparseMatrix recurrent;
  Matrix input;  ///< (units, inputs)
  Vector bias;
};

/// The leaky echo state network: r ← (1 − a) r + a f(A r + W_in u + b). Its features and its state
/// are r; with rrelu or noise, the state ends with one more number, which the draws follow from.
class Esn final : public Reservoir {
 public:
  explicit Esn(EsnOptions options = {});
  /// Uses the weights exactly as given.
  static Esn from_weights(EsnWeights weights, Activations activation = "tanh",
                          OneOrEach leak_rate = 1.0);

  const EsnOptions& options() const { return options_; }
  /// Throws NumericalFailure if the connections drawn cannot be scaled to the radius.
  EsnWeights weights(Index inputs) const;
  /// With any mix shared out among the units.
  Activations unit_activations() const;
  /// The network after `plastic_epochs`, and at least one, of intrinsic plasticity on these inputs.
  Esn adapt(std::span<const ConstView> sequences) const;

  Index units() const override { return options_.units; }
  Value settings() const override;
  ReservoirPtr with(const Value& changes) const override;
  std::vector<std::string> option_names() const override;
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  std::vector<Value> first_guesses(Duty duty, Index inputs) const override;

  static constexpr std::string_view kind = "esn";
  static Esn from_settings(const Value& settings);
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;

  EsnOptions options_;
};

void list_fields(EsnOptions& options, Fields& fields);

}  // namespace millpond
