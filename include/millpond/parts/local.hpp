#pragma once

#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// What a group sees beyond the end of the field.
enum class Edge {
  periodic,    ///< The other end.
  open,        ///< Zeros, and a flag that says so. It suits values that are held fixed outside.
  reflecting,  ///< The field in a mirror. It suits a wall that nothing flows through.
};

struct LocalOptions {
  /// The channels are cut, in order, into so many equal parts.
  Index groups = 8;
  /// Each also sees so many channels on every side.
  Index overlap = 6;
  /// {rows, columns} of a field in two dimensions, whose channels run along its rows. A group is
  /// then a part of one row, or several whole rows.
  std::vector<Index> shape = {};
  /// One for both axes, or one for each.
  std::vector<Edge> edges = {Edge::periodic};
};
void list_fields(LocalOptions& options, Fields& fields);

/// Local reservoirs for a field, after Pathak and others (2018): each group of channels has a copy
/// of one reservoir. A Forecaster gives all copies one readout, so the field should be the same
/// kind of thing everywhere; the cost then grows only in proportion to its size.
class Local final : public Reservoir {
 public:
  Local(ReservoirPtr reservoir, LocalOptions options);
  Local(ReservoirPtr reservoir, Index groups, Index overlap)
      : Local(std::move(reservoir), {groups, overlap}) {}

  Index units() const override { return groups() * reservoir_->units(); }
  Index groups() const override { return options_.groups; }
  Value settings() const override;
  /// Takes the options of the inner reservoir too.
  ReservoirPtr with(const Value& changes) const override;
  std::vector<std::string> option_names() const override;
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  std::vector<Value> first_guesses(Duty duty, Index inputs) const override {
    return reservoir_->first_guesses(duty, inputs);
  }

  static constexpr std::string_view kind = "local";
  static Local from_settings(const Value& settings);
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;

  ReservoirPtr reservoir_;
  LocalOptions options_;
};

}  // namespace millpond
