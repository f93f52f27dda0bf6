#include "tasks/sequences/pooler.hpp"

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "millpond/parts/activation.hpp"
#include "parts/extra_features.hpp"
#include "parts/multiscale/bank.hpp"

namespace millpond::sequences {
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

/// Rows of nothing but NaN at either end are taken for padding.
ConstView without_padding(ConstView sequence) {
  const auto is_blank = [&](Index t) {
    return std::ranges::all_of(sequence.row(t), [](double value) { return std::isnan(value); });
  };
  Index first = 0, end = sequence.rows;
  while (first < end && is_blank(end - 1)) --end;
  while (first < end && is_blank(first)) ++first;
  return sequence.slice_rows(first, end - first);
}

const Multiscale* as_multiscale(const Description<SequenceOptions>& description) {
  return dynamic_cast<const Multiscale*>(description.reservoir.get());
}

bool takes_statistics(const Description<SequenceOptions>& description) {
  const SequenceOptions& options = description.options;
  const bool suits = as_multiscale(description) != nullptr;
  require(suits || options.pooling != Pooling::statistics,
          "only a Multiscale can be pooled by its statistics");
  return options.pooling == Pooling::statistics ||
         (options.pooling == Pooling::automatic && suits && !options.include_inputs &&
          !options.include_squares);
}

/// Means, and deviations that are kept above a small share of those of their kind.
Scaling evening_of(ConstView features, std::span<const double> weights) {
  constexpr double squashed_at = 1.5;  // deviations
  Vector shares(features.rows, 1.0);
  std::ranges::copy(weights, shares.begin());
  scale(1 / std::ranges::fold_left(shares, 0.0, std::plus()), shares);
  Scaling evening{Vector(features.cols), Vector(features.cols)};
  const Index block = features.cols / kinds_of_statistic;
  parallel_for(kinds_of_statistic, [&](Index kind) {
    const ConstView own = features.slice_cols(kind * block, block);
    const auto centre = std::span(evening.centre).subspan(kind * block, block);
    const auto spread = std::span(evening.spread).subspan(kind * block, block);
    for (Index i = 0; i < own.rows; ++i) add_scaled(shares[i], own.row(i), centre);
    for (Index i = 0; i < own.rows; ++i) {
      for (Index j = 0; j < block; ++j)
        spread[j] += shares[i] * (own(i, j) - centre[j]) * (own(i, j) - centre[j]);
    }
    for (double& value : spread) value = std::sqrt(value);
    const double least = 1e-3 * Moments(spread).mean() + 1e-6;
    for (double& value : spread) value = squashed_at * (value + least);
  });
  return evening;
}

/// Runs of a few sequences make tasks that are worth starting, and still share out evenly.
void in_parallel(Index count, const std::function<void(Index first, Index end)>& run) {
  const Index each = std::clamp<Index>(count / 64, 1, 32);
  parallel_for((count + each - 1) / each,
               [&](Index task) { run(task * each, std::min((task + 1) * each, count)); });
}

}  // namespace

Pooler::Pooler(const Description<SequenceOptions>& description, Scaling scaling)
    : scaling_(std::move(scaling)),
      fills_gaps_(description.options.fill_gaps.value_or(as_multiscale(description) != nullptr)),
      drops_padding_(as_multiscale(description) != nullptr) {}

std::pair<Pooler, Matrix> Pooler::fit(const Description<SequenceOptions>& description,
                                      std::span<const ConstView> sequences,
                                      std::span<const double> weights) {
  constexpr Index most_samples = 8;
  const SequenceOptions& options = description.options;
  const Index count = std::ssize(sequences);
  require(count > 0, "there is no sequence to fit");
  Pooler pooler(description, Scaling::identity(sequences.front().cols));
  pooler.require_readable(sequences);
  if (options.standardise) pooler.scaling_ = Scaling::of(column_moments(sequences, weights));
  description.reservoir->require_room(count);
  const auto spread_over = [&](Index wanted) {
    std::vector<Matrix> chosen;
    for (Index i = 0; i < wanted; ++i)
      chosen.push_back(pooler.prepared(sequences[(2 * i + 1) * count / (2 * wanted)]));
    return chosen;
  };
  if (takes_statistics(description)) {
    const MultiscaleOptions& bank = as_multiscale(description)->options();
    std::vector<ConstView> unpadded;
    for (const ConstView& rows : sequences) unpadded.push_back(without_padding(rows));
    pooler.summary_ = statistics_of(bank, spread_over(std::min(count, most_samples)),
                                    bank.reach.value_or(multiscale::usual_reach(unpadded)), count);
  } else {
    pooler.network_ = with_extra_features(
        description.reservoir->build(pooler.channels(), [&] { return spread_over(count); }),
        options.include_squares, options.include_inputs);
    pooler.summary_ = means_of(pooler.network_, options);
  }
  Matrix features = Matrix::uninitialised(count, pooler.features());
  in_parallel(count, [&](Index first, Index end) {
    for (Index i = first; i < end; ++i)
      pooler.summary_->write(pooler.prepared(sequences[i]), features.row(i));
  });
  if (!pooler.network_) {
    pooler.evening_ = evening_of(features, weights);
    in_parallel(count, [&](Index first, Index end) {
      for (Index i = first; i < end; ++i) pooler.even_out(features.row(i));
    });
  }
  return {std::move(pooler), std::move(features)};
}

Pooler::Pooler(const Value& stored, const Description<SequenceOptions>& description)
    : Pooler(description, Scaling::restore(stored["scaling"])) {
  if (const Value* statistics = stored.find("statistics")) {
    summary_ = restore_statistics(*statistics);
    evening_ = Scaling::restore(stored["evening"]);
    require_channels("the evening", as_row(evening_->centre), features());
  } else {
    network_ = restore_network(stored["network"]);
    summary_ = means_of(network_, description.options);
  }
  require(summary_->channels() == channels(), "the network does not fit the inputs");
}

Value Pooler::store() const {
  Value stored = summary_->store().with({{"scaling", scaling_.store()}});
  return evening_ ? stored.set("evening", evening_->store()) : stored;
}

void Pooler::require_readable(std::span<const ConstView> sequences) const {
  for (size_t i = 0; i < sequences.size(); ++i) {
    const std::string name = concat("sequence ", i);
    require(sequences[i].rows > 0, name, " is empty");
    require_channels(name, sequences[i], channels());
    require_finite(name, sequences[i], fills_gaps_ ? Gaps::allowed : Gaps::refused);
    require(!drops_padding_ || without_padding(sequences[i]).rows > 0, name, " has no values");
  }
}

Matrix Pooler::prepared(ConstView sequence) const {
  if (drops_padding_) sequence = without_padding(sequence);
  Matrix rows(sequence);
  if (!all_finite(rows)) rows = with_gaps_bridged(sequence, scaling_.centre);
  scaling_.apply(rows, rows);
  return rows;
}

void Pooler::even_out(std::span<double> row) const {
  static const Activation squash("tanh");
  const double *centre = evening_->centre.data(), *spread = evening_->spread.data();
  for (size_t j = 0; j < row.size(); ++j) row[j] = (row[j] - centre[j]) / spread[j];
  squash(row, row);
}

Matrix Pooler::steps(ConstView sequence) const {
  require(network_ != nullptr, "a model that pools statistics has no features for each step");
  Matrix rows = with_gaps_bridged(sequence, scaling_.centre);
  scaling_.apply(rows, rows);
  return Stream(network_).run(rows);
}

void Pooler::pool(std::span<const ConstView> sequences,
                  const std::function<void(Index, std::span<const double>)>& visit) const {
  in_parallel(std::ssize(sequences), [&](Index first, Index end) {
    Matrix row = Matrix::uninitialised(1, features());
    for (Index i = first; i < end; ++i) {
      summary_->write(prepared(sequences[i]), row);
      if (evening_) even_out(row);
      visit(i, row);
    }
  });
}

}  // namespace millpond::sequences
