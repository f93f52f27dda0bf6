#pragma once

#include <memory>
#include <optional>
#include <span>

#include "millpond/base/fields.hpp"
#include "millpond/base/random.hpp"
#include "millpond/parts/readout.hpp"
#include "millpond/tasks/description.hpp"
#include "millpond/tasks/regression_stream.hpp"

namespace millpond {

struct RegressorOptions {
  /// Empty chooses it on the last fifth of the rows, then fits them all.
  std::optional<double> ridge = {};
  /// Steps at the start of each sequence that stay out of the fit. Empty takes a tenth, up to 200.
  std::optional<Index> warmup = {};
  /// Give each input mean 0 and deviation 1 inside the model.
  bool standardise = true;
  bool include_inputs = false;
  bool include_squares = false;
  /// The reservoir also reads the last output: the target in training, and its own after that.
  bool feedback = false;
  /// The deviation of Gaussian noise added in training to all that the reservoir reads.
  double noise = 0;
  bool intercept = true;
  Solver solver = Solver::stable;
  Seed seed = 0;
};
void list_fields(RegressorOptions& options, Fields& fields);

/// Maps a sequence to a sequence, row for row. Rows with a NaN among their targets stay out of the
/// fit. Threads may share a fitted model. Copies are cheap and independent.
class Regressor {
 public:
  explicit Regressor(const Reservoir& reservoir, const RegressorOptions& options = {});

  Regressor& fit(ConstView inputs, ConstView targets);
  /// `weights` is empty, or has a column for each sequence that multiplies its squared errors.
  Regressor& fit(std::span<const ConstView> inputs, std::span<const ConstView> targets,
                 std::span<const ConstView> weights = {});
  /// Adds the next piece of one sequence; the model is then that of `fit` on all the pieces joined.
  /// With a ridge, a warm-up and no standardising, memory stays flat. Otherwise the pieces are
  /// kept, since each one changes how the earlier ones count. The solve waits until the model is
  /// used.
  Regressor& partial_fit(ConstView inputs, ConstView targets);

  /// Stands at the start of a sequence.
  RegressionStream stream() const;
  /// A row for each row of `inputs`. In the first ones, an output that is far outside the training
  /// range only because the reservoir has not yet forgotten its start is drawn back into it.
  Matrix predict(ConstView inputs) const { return stream().run(inputs); }
  std::vector<Matrix> predict(std::span<const ConstView> inputs) const;

  /// The ridge that `fit` would choose, and the mean squared error that it has on the rows held
  /// out, in target deviations.
  RidgeScore validate(std::span<const ConstView> inputs, std::span<const ConstView> targets) const;

  /// An unfitted copy with some options changed, as `Description::with`.
  Regressor with(const Value& changes, std::span<const std::string_view> other_names = {}) const;
  Value settings() const { return description_.settings(); }
  const ReservoirPtr& reservoir() const { return description_.reservoir; }
  const RegressorOptions& options() const { return description_.options; }
  const Readout& readout() const;
  /// The number of input channels.
  Index channels() const;

  static constexpr std::string_view kind = "regressor";
  Value store() const;
  static Regressor restore(const Value& stored);

 private:
  struct Learned;
  explicit Regressor(Description<RegressorOptions> description)
      : description_(std::move(description)) {}
  const std::shared_ptr<const regression::Model>& solved() const;

  Description<RegressorOptions> description_;
  std::shared_ptr<Learned> learned_;  // changed only by its own one-time solve
};

}  // namespace millpond
