#pragma once

#include "tasks/forecasting/model.hpp"

namespace millpond::forecasting {

/// Several models at one place in a series. Each runs its own loop, and each value is the mean of
/// theirs, less the `trimmed` highest and lowest. A result is valid until the next call, and is NaN
/// if more members have blown up than are trimmed. No step allocates.
class Average {
 public:
  /// Throws unless they give their columns the same roles.
  Average(std::vector<Member> members, Index trimmed);

  const std::vector<Member>& members() const { return members_; }
  const Model& first() const { return *members_.front().model; }

  /// Leaves out, for good, the members that cannot read these rows. Throws if that is all of them.
  void keep_readers_of(ConstView rows);
  /// At the end of another series.
  Average after(ConstView history) const;

  Average with_physics(const Physics& physics) const;

  // As those of State.
  void observe(ConstView rows);
  std::span<const double> step(std::span<const double> row);
  std::span<const double> predict(std::span<const double> drivers);

  Value store() const;
  static Average restore(const Value& stored);

 private:
  template <class Move>
  std::span<const double> mean_after(const Move& move);

  std::vector<Member> members_;
  Index trimmed_;
  Matrix votes_;  // (outputs, members)
  Vector mean_;
};

}  // namespace millpond::forecasting
