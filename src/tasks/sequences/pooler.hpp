#pragma once

#include "millpond/tasks/description.hpp"
#include "tasks/scaling.hpp"
#include "tasks/sequences/summary.hpp"

namespace millpond::sequences {

/// Turns each sequence into one row of features.
class Pooler {
 public:
  /// Fits it to the sequences, and gives their rows too. `weights` is empty, or has one for each.
  static std::pair<Pooler, Matrix> fit(const Description<SequenceOptions>& description,
                                       std::span<const ConstView> sequences,
                                       std::span<const double> weights = {});
  Pooler(const Value& stored, const Description<SequenceOptions>& description);
  Value store() const;

  Index channels() const { return scaling_.columns(); }
  Index features() const { return summary_->features(); }
  void require_readable(std::span<const ConstView> sequences) const;
  /// Calls `visit(i, row)` for each sequence, on all cores. They must be readable.
  void pool(std::span<const ConstView> sequences,
            const std::function<void(Index, std::span<const double>)>& visit) const;
  /// The features of each step of one, with no pooling.
  Matrix steps(ConstView sequence) const;

 private:
  Pooler(const Description<SequenceOptions>& description, Scaling scaling);
  Matrix prepared(ConstView sequence) const;
  void even_out(std::span<double> row) const;

  Scaling scaling_;
  bool fills_gaps_;
  bool drops_padding_;
  NetworkPtr network_;  // null with statistics
  SummaryPtr summary_;
  /// Statistics come in all sizes and have long tails, so they are standardised and squashed.
  std::optional<Scaling> evening_;
};

}  // namespace millpond::sequences
