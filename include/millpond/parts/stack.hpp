#pragma once

#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// Several reservoirs as one. Its features are theirs, side by side. `with` gives a change to every
/// layer that has such an option, and each layer its own seed. A layer that comes with the seed of
/// an earlier one is given another, since it would only repeat that one.
class Stack final : public Reservoir {
 public:
  enum class Layout {
    deep,      ///< Each layer reads the features of the one before.
    parallel,  ///< Each layer reads the input.
    chain,     ///< As deep, but the features are only those of the last layer.
  };
  explicit Stack(std::vector<ReservoirPtr> layers, Layout layout = Layout::deep);

  Index units() const override;
  Index read_units() const override;
  Value settings() const override;
  ReservoirPtr with(const Value& changes) const override;
  std::vector<std::string> option_names() const override;
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  std::vector<Value> first_guesses(Duty duty, Index inputs) const override;

  static constexpr std::string_view kind = "stack";
  static Stack from_settings(const Value& settings);
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;

  std::vector<ReservoirPtr> layers_;
  Layout layout_;
};

}  // namespace millpond
