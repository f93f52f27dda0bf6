#include "millpond/tasks/sequence_model.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "parts/readout/solve.hpp"
#include "tasks/ngram.hpp"

namespace millpond {
namespace {

/// The outputs estimate probabilities, though least squares can take them below 0.
Index draw_symbol(std::span<double> outputs, double temperature, Random& random) {
  const Index likeliest = index_of_largest(outputs);
  const double top = outputs[likeliest];
  if (temperature == 0 || top <= 0) return likeliest;
  double total = 0;
  for (double& output : outputs)
    output = total += std::pow(std::max(output, 0.0) / top, 1 / temperature);
  const Index drawn = std::ranges::upper_bound(outputs, total * random.uniform()) - outputs.begin();
  return std::min(drawn, std::ssize(outputs) - 1);
}

}  // namespace

SequenceModel::SequenceModel(NetworkPtr network, Vector state, Readout readout)
    : network_(std::move(network)), state_(std::move(state)), readout_(std::move(readout)) {
  require(network_->sizes().inputs == 1 && network_->sizes().features == readout_.features() &&
              readout_.outputs() > 0,
          "the readout does not fit the network");
  stream();
}

SequenceModel::SequenceModel(const Sorn& network, std::span<const double> symbols) {
  const Index count = std::ssize(symbols);
  require(count >= 10, "a sequence needs at least 10 symbols, got ", count);
  Vector repeated(network.options().plastic_steps);
  for (Index t = 0; t < std::ssize(repeated); ++t) repeated[t] = symbols[t % count];
  network.build(1)->check_inputs(as_column(symbols));
  const Sorn adapted = network.adapt(as_column(repeated));
  network_ = adapted.build(1);
  state_ = adapted.state();

  Examples examples({count - 1, network_->sizes().features, network.options().symbols, true},
                    [&](Examples::Sink& sink) {
                      Stream running = stream();
                      sink.append(count - 1, [&](Index first, View features, View targets) {
                        running.advance(as_column(symbols.subspan(first, features.rows)), features);
                        for (Index r = 0; r < targets.rows; ++r) {
                          std::ranges::fill(targets.row(r), 0.0);
                          targets(r, static_cast<Index>(symbols[first + r + 1])) = 1;
                        }
                      });
                    });
  readout_ = solve_readout(examples, {});
}

Stream SequenceModel::stream() const {
  Stream running(network_);
  running.set_state(state_);
  return running;
}

double SequenceModel::accuracy(std::span<const double> symbols, Index first) const {
  Range::count(1, std::ssize(symbols) - 1).check("first", first);
  network_->check_inputs(as_column(symbols));
  Stream running = stream();
  Vector outputs(readout_.outputs());
  double right = 0;
  for (Index t = 1; t < std::ssize(symbols); ++t) {
    if (t % 256 == 0) checkpoint();
    const auto features = running.step(symbols.subspan(t - 1, 1));
    if (t < first) continue;
    readout_.apply(features, outputs);
    right += real(index_of_largest(outputs)) == symbols[t] ? 1 : 0;
  }
  return right / real(std::ssize(symbols) - first);
}

Vector SequenceModel::continue_prompt(std::span<const double> prompt, Index length,
                                      const Continuation& options) const {
  require(!prompt.empty(), "the prompt must have at least one symbol");
  Range::count(0, limits::steps).check("length", length);
  Range::at_least(0).check("temperature", options.temperature);
  network_->check_inputs(as_column(prompt));
  Stream running = stream();
  Random random(options.seed, Purpose::symbols);
  Vector text(prompt.begin(), prompt.end());
  Vector outputs(readout_.outputs());
  for (Index t = 0; std::ssize(text) < std::ssize(prompt) + length; ++t) {
    if (t % 256 == 0) checkpoint();
    readout_.apply(running.step({&text[t], 1}), outputs);
    if (t + 1 == std::ssize(text))
      text.push_back(real(draw_symbol(outputs, options.temperature, random)));
  }
  return {text.end() - length, text.end()};
}

Value SequenceModel::store() const {
  return {{"network", network_->store()}, {"state", state_}, {"readout", readout_.store()}};
}

SequenceModel SequenceModel::restore(const Value& stored) {
  return {restore_network(stored["network"]), stored["state"].numbers(),
          Readout::restore(stored["readout"])};
}

SequenceComparison compare_on_sequence(const Sorn& network, std::span<const double> symbols) {
  require(symbols.size() >= 20, "comparing models takes at least 20 symbols, got ", symbols.size());
  const Index split = std::ssize(symbols) * 4 / 5;
  const Sorn networks[] = {network, network.static_twin()};
  double accuracies[2] = {};
  parallel_for(2, [&](Index i) {
    accuracies[i] = SequenceModel(networks[i], symbols.first(split)).accuracy(symbols, split);
  });
  const Vector by_order = ngram_accuracies(symbols.first(split), split * 4 / 5);
  const Index context = index_of_largest(by_order);
  return {accuracies[0], accuracies[1], ngram_accuracies(symbols, split)[context], context + 1,
          std::ssize(symbols) - split};
}

}  // namespace millpond
