#include "millpond/tasks/regressor.hpp"

#include <mutex>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "tasks/regression/pieces.hpp"

namespace millpond {

using regression::Model;

struct Regressor::Learned {
  std::shared_ptr<const Model> model;
  std::optional<regression::Pieces> pieces;
  /// After `fit`, the pieces are its rows, which are kept for `partial_fit` but never saved.
  bool stores_pieces = true;
  std::mutex solving;
};

void list_fields(RegressorOptions& options, Fields& fields) {
  fields.automatic("ridge", options.ridge, Range::at_least(0));
  fields.automatic("warmup", options.warmup, Range::count(0, limits::steps));
  fields("standardise", options.standardise);
  fields("include_inputs", options.include_inputs);
  fields("include_squares", options.include_squares);
  fields("feedback", options.feedback);
  fields("noise", options.noise, Range::at_least(0));
  fields("intercept", options.intercept);
  fields.choice("solver", options.solver, {"stable", "normal"});
  fields("seed", options.seed);
}

Regressor::Regressor(const Reservoir& reservoir, const RegressorOptions& options)
    : description_(Description<RegressorOptions>::of(reservoir, options)) {}

Regressor Regressor::with(const Value& changes,
                          std::span<const std::string_view> other_names) const {
  return Regressor(description_.with(changes, other_names));
}

Regressor& Regressor::fit(ConstView inputs, ConstView targets) {
  return fit(std::span(&inputs, 1), std::span(&targets, 1));
}

Regressor& Regressor::fit(std::span<const ConstView> inputs, std::span<const ConstView> targets,
                          std::span<const ConstView> weights) {
  regression::require_paired(inputs, targets);
  require(weights.empty() || weights.size() == inputs.size(),
          "each sequence needs its sample_weight");
  // The targets of rows with no weight must not be fed back, nor widen the range.
  std::vector<Matrix> kept(targets.begin(), targets.begin() + std::ssize(weights));
  for (size_t i = 0; i < weights.size(); ++i) {
    require_weights(weights[i], inputs[i].rows);
    for (Index t = 0; t < weights[i].rows; ++t) {
      if (weights[i](t, 0) == 0) std::ranges::fill(kept[i].row(t), not_a_number);
    }
  }
  require(weights.empty() || column_moments(weights)[0].mean() > 0, "every sample_weight is zero");
  const std::vector<ConstView> weighted(kept.begin(), kept.end());
  auto learned = std::make_shared<Learned>();
  learned->model = std::make_shared<const Model>(
      regression::fit(description_, {inputs, weights.empty() ? targets : weighted, weights}));
  if (inputs.size() == 1 && weights.empty()) learned->pieces.emplace(inputs[0], targets[0]);
  learned->stores_pieces = false;
  learned_ = std::move(learned);
  return *this;
}

Regressor& Regressor::partial_fit(ConstView inputs, ConstView targets) {
  regression::require_paired({&inputs, 1}, {&targets, 1});
  require(!learned_ || learned_->pieces,
          "partial_fit cannot add to a model that fit made from several sequences or with weights, "
          "or that was then saved; fit all the pieces at once, or use only partial_fit, which "
          "takes no weights");
  auto next = std::make_shared<Learned>();
  next->pieces = learned_ ? *learned_->pieces : regression::Pieces();
  next->pieces->add(description_, inputs, targets);
  learned_ = std::move(next);
  return *this;
}

const std::shared_ptr<const Model>& Regressor::solved() const {
  require(learned_ != nullptr, "the regressor has not been fitted; call fit first");
  const std::scoped_lock lock(learned_->solving);
  if (!learned_->model)
    learned_->model = std::make_shared<const Model>(learned_->pieces->solve(description_));
  return learned_->model;
}

RegressionStream Regressor::stream() const { return RegressionStream(solved()); }
Index Regressor::channels() const {
  return learned_ && learned_->pieces ? learned_->pieces->channels()
                                      : solved()->encoder.inputs.columns();
}
const Readout& Regressor::readout() const { return solved()->readout; }

std::vector<Matrix> Regressor::predict(std::span<const ConstView> inputs) const {
  solved();  // on all threads
  std::vector<Matrix> outputs(inputs.size());
  parallel_for(std::ssize(inputs), [&](Index i) { outputs[i] = predict(inputs[i]); });
  return outputs;
}

RidgeScore Regressor::validate(std::span<const ConstView> inputs,
                               std::span<const ConstView> targets) const {
  regression::require_paired(inputs, targets);
  return regression::validate(description_, {inputs, targets});
}

Value Regressor::store() const {
  if (!learned_) return description_.store();
  return description_.store()
      .with(solved()->store())
      .with(learned_->pieces && learned_->stores_pieces ? learned_->pieces->store() : Value());
}

Regressor Regressor::restore(const Value& stored) {
  Regressor restored(Description<RegressorOptions>::restore(stored));
  if (stored.find("encoder") == nullptr) return restored;
  Learned& learned = *(restored.learned_ = std::make_shared<Learned>());
  learned.model = std::make_shared<const Model>(Model::restore(stored));
  learned.pieces = regression::Pieces::restore(stored, *learned.model, restored.options());
  return restored;
}

}  // namespace millpond
