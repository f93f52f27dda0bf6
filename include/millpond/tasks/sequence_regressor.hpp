#pragma once

#include "millpond/parts/multiscale.hpp"
#include "millpond/parts/readout.hpp"
#include "millpond/tasks/description.hpp"
#include "millpond/tasks/sequence_options.hpp"

namespace millpond {

namespace sequences {
struct Fitted;
}

/// Gives one number, or row of them, to each sequence, from the features of a Classifier. Threads
/// may share a fitted model.
class SequenceRegressor {
 public:
  explicit SequenceRegressor(const Reservoir& reservoir = Multiscale(),
                             const SequenceOptions& options = {});

  /// `targets` has a row for each sequence. `weights` is empty, or says how many times each counts.
  SequenceRegressor& fit(std::span<const ConstView> sequences, ConstView targets,
                         std::span<const double> weights = {});
  Matrix predict(std::span<const ConstView> sequences) const;

  /// An unfitted copy with some options changed, as `Description::with`.
  SequenceRegressor with(const Value& changes,
                         std::span<const std::string_view> other_names = {}) const;
  const ReservoirPtr& reservoir() const { return description_.reservoir; }
  const SequenceOptions& options() const { return description_.options; }
  const Readout& readout() const;
  /// The number of input channels.
  Index channels() const;

  static constexpr std::string_view kind = "sequence regressor";
  Value store() const;
  static SequenceRegressor restore(const Value& stored);

 private:
  const sequences::Fitted& model() const;

  Description<SequenceOptions> description_;
  std::shared_ptr<const sequences::Fitted> model_;
};

}  // namespace millpond
