#include "support.hpp"
#include "tasks/ngram.hpp"

namespace millpond::testing {
namespace {

TEST(Sorn, AdaptsInPiecesAsItDoesWhole) {
  const Matrix sequence = WordTask::counting(3).sequence(1500, 0);
  const ConstView symbols = sequence.view().slice_cols(0, 1);
  const Sorn network({.excitatory = 61,
                      .degree = 0.5,
                      .inhibitory_stdp = true,
                      .pruning = true,
                      .growth = true,
                      .noise_variance = 0.01});
  const Sorn resumed =
      ModelFile::from_bytes(ModelFile::of(network.adapt(symbols.slice_rows(0, 333))).to_bytes())
          .as<Sorn>();
  EXPECT_EQ(ModelFile::of(resumed.adapt(symbols.slice_rows(333, 1167))).to_bytes(),
            ModelFile::of(network.adapt(symbols)).to_bytes());
}

TEST(Sorn, GrowsPastTheRoomItStartedWith) {
  const Sorn network({.excitatory = 150, .symbols = 0, .degree = 0.01, .growth = true});
  const SparseMatrix grown = network.adapt({nullptr, 8000, 0}).weights().excitatory;
  EXPECT_NEAR(real(grown.values.size()), 150 + 8000 * 0.1 * (150 * 149) / 39800.0, 70);
}

TEST(Sorn, TakesARuleAndARewardAfterALesion) {
  const Matrix sequence = WordTask::counting(3).sequence(300, 0);
  const Sorn network = Sorn({.excitatory = 61, .outputs = 6}).lesion(std::vector<Index>{60});
  const auto raise_first = [](const SornStep& step, const Synapses& synapses) {
    synapses.thresholds[0] += step.reward;
  };
  const Sorn adapted =
      Sorn::from_weights(network.weights(), {.intrinsic_plasticity = false})
          .adapt(sequence.view().slice_cols(0, 1), {reward_from(Vector(300, -0.5)), {raise_first}});
  const Vector thresholds = adapted.weights().excitatory_thresholds;
  EXPECT_NEAR(thresholds[0], network.weights().excitatory_thresholds[0] - 150, 1e-9);
  EXPECT_EQ(thresholds[60], infinity);
}

TEST(Sequences, AreLearnedAndContinued) {
  const Vector symbols = column_of(WordTask::counting(2).sequence(3000, 1), 0);
  const Sorn network({.excitatory = 100, .plastic_steps = 5000});
  EXPECT_EQ(SequenceModel(network, symbols).continue_prompt(Vector{0, 1, 1, 2, 3}, 3),
            (Vector{4, 4, 5}));
  EXPECT_NEAR(compare_on_sequence(network, symbols).sorn, 0.875, 0.03);
}

TEST(Sequences, NgramsNeedEnoughContext) {
  Vector symbols;
  for (Index t = 0; t < 400; ++t) symbols.push_back(t % 4 == 3 ? 1 : 0);
  const Vector accuracies = ngram_accuracies(symbols, 200);
  EXPECT_EQ(accuracies[2], 0.75);
  EXPECT_EQ(accuracies[3], 1);
}

}  // namespace
}  // namespace millpond::testing
