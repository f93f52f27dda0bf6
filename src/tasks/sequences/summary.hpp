#pragma once

#include "millpond/parts/multiscale.hpp"
#include "millpond/tasks/sequence_options.hpp"

namespace millpond::sequences {

/// Runs a reservoir over one sequence, which is scaled and has no gaps, and gives one row.
class Summary {
 public:
  virtual ~Summary() = default;
  virtual Index channels() const = 0;
  virtual Index features() const = 0;
  virtual void write(ConstView sequence, std::span<double> row) const = 0;
  virtual Value store() const = 0;
};
using SummaryPtr = std::shared_ptr<const Summary>;

/// The means of a network's features over equal parts, or its last ones.
SummaryPtr means_of(NetworkPtr network, const SequenceOptions& options);

/// Features of one kind lie side by side, in this many blocks.
inline constexpr Index kinds_of_statistic = 5;

/// How random projections of each scale's states behave about a threshold. `samples` are a few of
/// the `count` training sequences.
SummaryPtr statistics_of(const MultiscaleOptions& options, std::span<const Matrix> samples,
                         Index reach, Index count);
SummaryPtr restore_statistics(const Value& stored);

}  // namespace millpond::sequences
