#include "millpond/experiments/word_tasks.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "millpond/parts/readout.hpp"
#include "millpond/parts/spike_analysis.hpp"

namespace millpond {
namespace {

double accuracy(ConstView outputs, ConstView truth) {
  double right = 0;
  for (Index t = 0; t < outputs.rows; ++t)
    right += real(index_of_largest(outputs.row(t))) == truth(t, 0) ? 1 : 0;
  return right / real(outputs.rows);
}

/// A larger share takes the same units, and more.
std::vector<Index> lesioned_units(Index units, const WordProtocol& protocol) {
  Range{0, 1}.check("lesion", protocol.lesion);
  std::vector<Index> order = Random(protocol.seed, Purpose::lesion).shuffled(units);
  order.resize(std::lround(protocol.lesion * real(units)));
  return order;
}

double accuracy_of_outputs(const std::vector<Index>& outputs, ConstView letters) {
  double right = 0;
  for (Index t = 1; t < letters.rows; ++t) right += real(outputs[t - 1]) == letters(t, 0) ? 1 : 0;
  return right / real(letters.rows - 1);
}

}  // namespace

WordTask WordTask::counting(Index n) {
  Range::count(1, 10'000).check("n", n);
  const double optimum = 1 - 0.5 / real(n + 2);
  WordTask task{{}, optimum, optimum};
  for (const Index first : {0, 3}) {
    auto& word = task.words.emplace_back(n + 2, first + 1);
    word.front() = first;
    word.back() = first + 2;
  }
  return task;
}

WordTask WordTask::occluder() {
  return {{{0, 1, 2, 3, 4, 5, 6, 7},
           {7, 6, 5, 4, 3, 2, 1, 0},
           {0, 8, 8, 8, 8, 8, 8, 7},
           {7, 8, 8, 8, 8, 8, 8, 0}},
          0.84375,
          0.875};
}

WordTask WordTask::random_letters(Index symbols) {
  Range::count(1, 10'000).check("symbols", symbols);
  WordTask task{{}, 1 / real(symbols), 1 / real(symbols)};
  for (Index symbol = 0; symbol < symbols; ++symbol) task.words.push_back({symbol});
  return task;
}

Index WordTask::symbols() const {
  require(!words.empty(), "a task needs words");
  Index count = 0;
  for (const auto& word : words) {
    require(!word.empty() && std::ranges::min(word) >= 0,
            "a word must be one or more symbols from 0 up");
    count = std::max(count, std::ranges::max(word) + 1);
  }
  return count;
}

Matrix WordTask::sequence(Index steps, Seed seed) const {
  symbols();
  Range::count(0, limits::steps).check("steps", steps);
  std::vector<Index> first_positions{0};
  for (const auto& word : words)
    first_positions.push_back(first_positions.back() + std::ssize(word));
  Matrix rows(steps, 2);
  Random random(seed, Purpose::symbols);
  for (Index t = 0; t < steps;) {
    const Index w = random.below(std::ssize(words));
    for (Index place = 0; place < std::ssize(words[w]) && t < steps; ++place, ++t) {
      rows(t, 0) = real(words[w][place]);
      rows(t, 1) = real(first_positions[w] + place);
    }
  }
  return rows;
}

WordScores score_word_task(const Sorn& network, const WordTask& task,
                           const WordProtocol& protocol) {
  const Index steps = protocol.readout_steps;
  Range::count(0, limits::steps).check("plastic_steps", protocol.plastic_steps);
  Range::count(2, limits::steps).check("readout_steps", steps);
  Range::count(0, limits::steps).check("recovery_steps", protocol.recovery_steps);
  const Index plastic = protocol.plastic_steps + protocol.recovery_steps;
  const Matrix sequence = task.sequence(plastic + 2 * steps, protocol.seed);
  const ConstView training = sequence.slice_rows(plastic, steps);
  const ConstView test = sequence.slice_rows(plastic + steps, steps);

  const bool is_rewarded = network.options().outputs > 0;
  const auto adapt = [&](const Sorn& before, Index first, Index count) {
    return before.adapt(
        sequence.slice_rows(first, count).slice_cols(0, 1),
        {is_rewarded ? reward_for_matching(column_of(sequence.slice_rows(first + 1, count), 0))
                     : Reward()});
  };
  const Sorn hurt =
      adapt(network, 0, protocol.plastic_steps).lesion(lesioned_units(network.units(), protocol));
  const Sorn adapted = adapt(hurt, protocol.plastic_steps, protocol.recovery_steps);
  const SornRecording seen = adapted.record(training.slice_cols(0, 1),
                                            {.plastic = protocol.plastic_readout, .spread = true});
  const SornRecording tested =
      seen.network.record(test.slice_cols(0, 1), {.plastic = protocol.plastic_readout});

  const Index letters = task.symbols();
  Index positions = 0;
  for (const auto& word : task.words) positions += std::ssize(word);
  Matrix targets(steps, letters + positions);
  for (Index t = 0; t < steps; ++t) {
    targets(t, static_cast<Index>(training(t, 0))) = 1;
    targets(t, letters + static_cast<Index>(training(t, 1))) = 1;
  }
  const Matrix outputs =
      fit_readout(seen.pseudo_spikes, targets, {.ridge = 0.0, .intercept = false})
          .predict(tested.pseudo_spikes);
  const SpikeStatistics spikes = spike_statistics(seen.spikes);
  return {accuracy(outputs.view().slice_cols(letters, positions), test.slice_cols(1, 1)) /
              task.position_optimum,
          (is_rewarded ? accuracy_of_outputs(tested.outputs, test)
                       : accuracy(outputs.view().slice_cols(0, letters), test.slice_cols(0, 1))) /
              task.letter_optimum,
          spikes.rate,
          spikes.inactive,
          *seen.spread,
          spikes.correlation,
          spikes.entropy,
          seen.condition};
}

}  // namespace millpond
