#include "millpond/tasks/sequence_regressor.hpp"

#include "base/checks.hpp"
#include "tasks/sequences/fitted.hpp"

namespace millpond {

SequenceRegressor::SequenceRegressor(const Reservoir& reservoir, const SequenceOptions& options)
    : description_(Description<SequenceOptions>::of(reservoir, options)) {}

SequenceRegressor SequenceRegressor::with(const Value& changes,
                                          std::span<const std::string_view> other_names) const {
  const auto changed = description_.with(changes, other_names);
  return SequenceRegressor(*changed.reservoir, changed.options);
}

SequenceRegressor& SequenceRegressor::fit(std::span<const ConstView> sequences, ConstView targets,
                                          std::span<const double> weights) {
  require(targets.rows == std::ssize(sequences) && targets.cols > 0,
          "there must be one target, or row of them, for each of the ", sequences.size(),
          " sequences, got ", targets.rows);
  require_finite("targets", targets);
  const sequences::Answered data(sequences, targets, weights);
  require(data.sequences.size() > 1, "it takes two or more different sequences, and not 1 sample");
  model_ = std::make_shared<const sequences::Fitted>(
      sequences::Fitted::fit(description_, data, data.answers).first);
  return *this;
}

const sequences::Fitted& SequenceRegressor::model() const {
  require(model_ != nullptr, "the regressor has not been fitted; call fit first");
  return *model_;
}

Matrix SequenceRegressor::predict(std::span<const ConstView> sequences) const {
  return model().predict(sequences);
}

const Readout& SequenceRegressor::readout() const { return model().readout; }
Index SequenceRegressor::channels() const { return model().pooler.channels(); }
Value SequenceRegressor::store() const { return description_.store().with(model().store()); }

SequenceRegressor SequenceRegressor::restore(const Value& stored) {
  const auto description = Description<SequenceOptions>::restore(stored);
  SequenceRegressor restored(*description.reservoir, description.options);
  restored.model_ =
      std::make_shared<const sequences::Fitted>(sequences::Fitted::restore(stored, description));
  return restored;
}

}  // namespace millpond
