#include "tasks/classification/pooled_features.hpp"

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/extra_features.hpp"
#include "parts/stepping.hpp"

namespace millpond::classification {

namespace {

/// A gap between two values becomes a straight line, and one at an end holds the nearest value.
/// A channel with no values takes `centre`.
Matrix with_gaps_bridged(ConstView sequence, std::span<const double> centre) {
  Matrix rows(sequence);
  for (Index c = 0; c < rows.cols(); ++c) {
    for (Index before = -1, after = 0; after <= rows.rows(); ++after) {
      if (after < rows.rows() && std::isnan(rows(after, c))) continue;
      const double held = before < 0 ? centre[c] : rows(before, c);
      const double to = after < rows.rows() ? rows(after, c) : held;
      const double from = before < 0 ? to : held;
      for (Index t = before + 1; t < after; ++t)
        rows(t, c) = std::lerp(from, to, real(t - before) / real(after - before));
      before = after;
    }
  }
  return rows;
}

}  // namespace

void Pooler::require_readable(std::span<const ConstView> sequences) const {
  for (size_t i = 0; i < sequences.size(); ++i) {
    const std::string name = concat("sequence ", i);
    require(sequences[i].rows > 0, name, " is empty");
    require_channels(name, sequences[i], scaling.columns());
    require_finite(name, sequences[i], fills_gaps ? Gaps::allowed : Gaps::refused);
  }
}

Pooler Pooler::prepare(const Description<ClassifierOptions>& description,
                       std::span<const ConstView> sequences, std::span<const double> weights) {
  const Reservoir& reservoir = *description.reservoir;
  const ClassifierOptions& options = description.options;
  require(!sequences.empty(), "there is no sequence to fit");
  const Index channels = sequences.front().cols;
  Pooler pooler{Scaling::identity(channels), nullptr, options.pooling, options.segments,
                options.fill_gaps};
  pooler.require_readable(sequences);
  if (options.standardise) pooler.scaling = Scaling::of(column_moments(sequences, weights));
  reservoir.require_room(std::ssize(sequences));
  const NetworkPtr network = reservoir.build(channels, [&] {
    std::vector<Matrix> scaled;
    for (const ConstView& rows : sequences) {
      pooler.scaling.apply(with_gaps_bridged(rows, pooler.scaling.centre),
                           scaled.emplace_back(rows.rows, channels));
    }
    return scaled;
  });
  pooler.network = with_extra_features(network, options.include_squares, options.include_inputs);
  return pooler;
}

Pooler Pooler::restore(const Value& stored, const ClassifierOptions& options) {
  Pooler pooler{Scaling::restore(stored["scaling"]), restore_network(stored["network"]),
                options.pooling, options.segments, options.fill_gaps};
  require(pooler.network->sizes().inputs == pooler.scaling.columns(),
          "the network does not fit the inputs");
  return pooler;
}

Matrix Pooler::steps(ConstView sequence) const {
  Matrix rows = with_gaps_bridged(sequence, scaling.centre);
  scaling.apply(rows, rows);
  return Stream(network).run(rows);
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
      const Matrix bridged =
          fills_gaps ? with_gaps_bridged(sequences[i], scaling.centre) : Matrix();
      const ConstView sequence = fills_gaps ? ConstView(bridged) : sequences[i];
      stream.reset();
      std::ranges::fill(rows.row(i), 0.0);
      in_pieces(length, step, [&](Index first, Index count) {
        scaling.apply(sequence.slice_rows(first, count), inputs.slice_rows(0, count));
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
