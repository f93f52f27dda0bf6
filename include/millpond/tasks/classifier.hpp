#pragma once

#include <memory>
#include <optional>
#include <span>

#include "millpond/base/fields.hpp"
#include "millpond/parts/multiscale.hpp"
#include "millpond/parts/readout.hpp"
#include "millpond/tasks/description.hpp"
#include "millpond/tasks/sequence_options.hpp"

namespace millpond {

using ClassifierOptions = SequenceOptions;

/// Gives one label to each sequence. Sequences may differ in length, each starts afresh,
/// and they run on all cores. Threads may share a fitted model.
class Classifier {
 public:
  explicit Classifier(const Reservoir& reservoir = Multiscale(),
                      const ClassifierOptions& options = {});

  /// An unfitted model whose probabilities are the mean of theirs. `validate` and the accessors
  /// describe the first.
  static Classifier average(std::span<const Classifier> models);

  /// Labels are 0, 1, 2 and so on. `weights` is empty, or says how many times each sequence counts.
  Classifier& fit(std::span<const ConstView> sequences, std::span<const Index> labels,
                  std::span<const double> weights = {});
  std::vector<Index> predict(std::span<const ConstView> sequences) const;
  /// (sequences, classes): a softmax of the readout, calibrated on its leave-one-out predictions.
  Matrix probabilities(std::span<const ConstView> sequences) const;

  /// The ridge that `fit` would choose, and the mean log loss of its leave-one-out probabilities.
  RidgeScore validate(std::span<const ConstView> sequences, std::span<const Index> labels) const;

  /// An unfitted copy with some options changed, as `Description::with`.
  Classifier with(const Value& changes, std::span<const std::string_view> other_names = {}) const;
  Value settings() const { return members_.front().settings(); }
  const ReservoirPtr& reservoir() const { return members_.front().reservoir; }
  const ClassifierOptions& options() const { return members_.front().options; }
  const Readout& readout() const;
  /// The number of input channels.
  Index channels() const;

  static constexpr std::string_view kind = "classifier";
  Value store() const;
  static Classifier restore(const Value& stored);

 private:
  struct Model;
  explicit Classifier(std::vector<Description<ClassifierOptions>> members);
  const std::vector<std::shared_ptr<const Model>>& models() const;

  std::vector<Description<ClassifierOptions>> members_;
  std::vector<std::shared_ptr<const Model>> models_;  // one for each, once it is fitted
};

/// How many sequences of each true label, in rows, were given each label, in columns.
Matrix confusion_matrix(std::span<const Index> truth, std::span<const Index> predicted,
                        Index classes);

}  // namespace millpond
