#pragma once

#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// Local reservoirs for a periodic field, after Pathak and others (2018). The channels are cut into
/// equal groups, and each has a copy of one reservoir, which also sees `overlap` channels on either
/// side. A Forecaster gives all copies one readout, so the field should be the same kind of thing
/// everywhere; the cost then grows only in proportion to its size.
class Local final : public Reservoir {
 public:
  Local(ReservoirPtr reservoir, Index groups, Index overlap);

  Index units() const override { return groups_ * reservoir_->units(); }
  Index groups() const override { return groups_; }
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
  Index groups_;
  Index overlap_;
};

}  // namespace millpond
