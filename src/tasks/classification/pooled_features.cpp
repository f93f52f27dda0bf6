#include "tasks/classification/pooled_features.hpp"

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/extra_features.hpp"
#include "parts/pacing.hpp"

namespace millpond::classification {

void require_sequences(std::span<const ConstView> sequences, Index channels) {
  for (size_t i = 0; i < sequences.size(); ++i) {
    const std::string name = concat("sequence ", i);
    require(sequences[i].rows > 0, name, " is empty");
    require_channels(name, sequences[i], channels);
    require_finite(name, sequences[i]);
  }
}

Pooler Pooler::prepare(const Reservoir& reservoir, const ClassifierOptions& options,
                       std::span<const ConstView> sequences) {
  const Index channels = sequences.front().cols;
  require_sequences(sequences, channels);
  const Scaling scaling =
      options.standardise ? Scaling::of(column_moments(sequences)) : Scaling::identity(channels);
  reservoir.require_room(std::ssize(sequences));
  const NetworkPtr network = reservoir.build(channels, [&] {
    std::vector<Matrix> scaled;
    for (const ConstView& rows : sequences)
      scaling.apply(rows, scaled.emplace_back(rows.rows, channels));
    return scaled;
  });
  return {scaling, with_extra_features(network, options.include_squares, options.include_inputs),
          options.pooling, options.segments};
}

void Pooler::pool(std::span<const ConstView> sequences, View rows) const {
  constexpr Index sequences_per_task = 32;
  const Index width = network->sizes().features;
  const Index step = std::min<Index>(steps_per_checkpoint(*network), 32);
  parallel_for((rows.rows + sequences_per_task - 1) / sequences_per_task, [&](Index task) {
    Stream stream(network);
    Matrix inputs = Matrix::uninitialised(step, scaling.columns());
    Matrix states = Matrix::uninitialised(step, width);
    Vector shares(step);
    for (Index i = task * sequences_per_task;
         i < std::min((task + 1) * sequences_per_task, rows.rows); ++i) {
      const Index length = sequences[i].rows;
      stream.reset();
      std::ranges::fill(rows.row(i), 0.0);
      in_pieces(length, step, [&](Index first, Index count) {
        scaling.apply(sequences[i].slice_rows(first, count), inputs.slice_rows(0, count));
        stream.advance(inputs.slice_rows(0, count), states.slice_rows(0, count));
        if (pooling == Pooling::last)
          return copy(states.slice_rows(count - 1, 1), rows.slice_rows(i, 1));
        // A step that straddles two segments is shared between them. Lengths here are in 1/segments
        // of a step.
        for (Index segment = 0; segment < segments; ++segment) {
          const Index begin = std::max(first, segment * length / segments);
          const Index end =
              std::min(first + count, ((segment + 1) * length + segments - 1) / segments);
          for (Index t = begin; t < end; ++t) {
            shares[t - begin] = real(std::min((t + 1) * segments, (segment + 1) * length) -
                                     std::max(t * segments, segment * length)) /
                                real(length);
          }
          const auto mean = rows.row(i).subspan(segment * width, width);
          if (begin < end)
            add_rows(states.slice_rows(begin - first, end - begin), shares, mean, mean);
        }
      });
    }
  });
}

}  // namespace millpond::classification
