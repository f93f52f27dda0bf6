#include "parts/sorn/output_layer.hpp"

#include <numeric>

#include "base/checks.hpp"
#include "base/vector_ops.hpp"

namespace millpond::sorn {

// Each output starts out hopeful, so that one which earns nothing gives way to the others.
OutputLayer::OutputLayer(const SornOptions& options)
    : weights_(options.outputs, options.excitatory), usual_rewards_(options.outputs, 0.5) {
  Random random(options.seed, Purpose::output_weights);
  for (double& weight : weights_) weight = random.uniform();
  for (Index output = 0; output < size(); ++output) normalise(output);
}

void OutputLayer::normalise(Index output) {
  const auto row = weights_.row(output);
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  if (sum > 0) scale(1 / sum, row);
}

std::optional<Index> OutputLayer::choose(std::span<const std::int32_t> active) const {
  std::optional<Index> winner;
  double most = -infinity;
  for (Index output = 0; output < size(); ++output) {
    double drive = 0;
    for (const std::int32_t unit : active) drive += weights_(output, unit);
    if (drive > most) winner = output;
    most = std::max(most, drive);
  }
  return winner;
}

void OutputLayer::learn(Index output, std::span<const std::int32_t> active, double reward,
                        double rate) {
  constexpr double steps_remembered = 100;
  const double surprise = reward - usual_rewards_[output];
  usual_rewards_[output] += surprise / steps_remembered;
  for (const std::int32_t unit : active)
    weights_(output, unit) = std::max(weights_(output, unit) + rate * surprise, 0.0);
  normalise(output);
}

Value OutputLayer::store() const {
  if (size() == 0) return {};
  return {{"output_weights", weights_}, {"usual_rewards", usual_rewards_}};
}

OutputLayer OutputLayer::restore(const Value& stored, const SornOptions& options) {
  if (stored.find("output_weights") == nullptr) return OutputLayer(options);
  OutputLayer layer;
  layer.weights_ = stored["output_weights"].matrix();
  layer.usual_rewards_ = stored["usual_rewards"].numbers();
  require_shape("the learned output weights", layer.weights_, options.outputs, options.excitatory);
  require_finite("the learned output weights", layer.weights_);
  require_channels("usual_rewards", as_row(layer.usual_rewards_), options.outputs);
  return layer;
}

}  // namespace millpond::sorn
