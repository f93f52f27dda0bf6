#include "millpond/tasks/classifier.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/readout/examples.hpp"
#include "parts/readout/leave_one_out.hpp"
#include "tasks/classification/pooled_features.hpp"
#include "tasks/named_settings.hpp"

namespace millpond {

using classification::Pooler;

namespace {

void softmax(std::span<double> scores, double sharpness) {
  const double top = std::ranges::max(scores);
  double total = 0;
  for (double& score : scores) total += score = std::exp(sharpness * (score - top));
  for (double& score : scores) score /= total;
}

struct Sharpness {
  double value;
  double log_loss;
};

/// Newton's method on the log loss. As in Platt's method, the labels are softened by one part in
/// the number of rows, so that scores which are never wrong do not give certainty.
Sharpness fit_sharpness(ConstView scores, std::span<const Index> labels) {
  const double doubt = 1 / real(scores.rows + 2);
  Sharpness result{4, 0};
  Vector chances(scores.cols);
  for (int iteration = 0; iteration < 20; ++iteration) {
    double slope = 0;
    double bend = 0;
    result.log_loss = 0;
    for (Index i = 0; i < scores.rows; ++i) {
      std::ranges::copy(scores.row(i), chances.begin());
      softmax(chances, result.value);
      double mean = 0;
      for (Index k = 0; k < scores.cols; ++k) mean += chances[k] * scores(i, k);
      for (Index k = 0; k < scores.cols; ++k) {
        slope += (chances[k] - doubt / real(scores.cols) - (k == labels[i] ? 1 - doubt : 0)) *
                 scores(i, k);
        bend += chances[k] * (scores(i, k) - mean) * (scores(i, k) - mean);
      }
      result.log_loss -=
          std::log(chances[labels[i]] + doubt / real(scores.cols)) / real(scores.rows);
    }
    const double step = bend > 0 ? std::clamp(-slope / bend, -result.value / 2, result.value) : 0;
    if (std::abs(step) < 1e-3 * result.value) break;
    result.value += step;
  }
  result.log_loss += doubt;  // keeps it above 0
  return result;
}

struct Problem {
  Pooler pooler;
  Matrix features;
  Matrix targets;

  Problem(const Reservoir& reservoir, const ClassifierOptions& options,
          std::span<const ConstView> sequences, std::span<const Index> labels)
      : pooler(prepare(reservoir, options, sequences, labels)),
        features(Matrix::uninitialised(std::ssize(labels), pooler.features())),
        targets(std::ssize(labels), std::ranges::max(labels) + 1) {
    pooler.pool(sequences, features);
    require_finite_sums(features);
    for (Index i = 0; const Index label : labels) targets(i++, label) = 1;
  }

  static Pooler prepare(const Reservoir& reservoir, const ClassifierOptions& options,
                        std::span<const ConstView> sequences, std::span<const Index> labels) {
    require(sequences.size() == labels.size(), "there must be one label for each of the ",
            sequences.size(), " sequences, got ", labels.size());
    require(!labels.empty() && std::ranges::min(labels) < std::ranges::max(labels),
            "the labels must hold at least two classes");
    for (const Index label : labels) Range::count(0, limits::channels).check("a label", label);
    return Pooler::prepare(reservoir, options, sequences);
  }

  /// Of ridges that do equally well, the largest.
  std::pair<double, Sharpness> cross_validate(std::optional<double> ridge,
                                              std::span<const Index> labels) const {
    const LeaveOneOut left_out(features, targets);
    std::pair<double, Sharpness> best{0, {1, infinity}};
    for (const double candidate : ridge ? Vector{*ridge} : left_out.ridges()) {
      const Sharpness fitted = fit_sharpness(left_out.predictions(candidate), labels);
      if (fitted.log_loss < best.second.log_loss) best = {candidate, fitted};
    }
    return best;
  }
};

}  // namespace

struct Classifier::Learned {
  Pooler pooler;
  Readout readout;
  double sharpness;
};

void list_fields(ClassifierOptions& options, Fields& fields) {
  fields.automatic("ridge", options.ridge, Range::at_least(0));
  fields.choice("pooling", options.pooling, {"segments", "last"});
  fields("segments", options.segments, Range::count(1, 1000));
  fields("standardise", options.standardise);
  fields("include_inputs", options.include_inputs);
  fields("include_squares", options.include_squares);
  fields("fill_gaps", options.fill_gaps);
}

Classifier::Classifier(const Reservoir& reservoir, const ClassifierOptions& options)
    : reservoir_(make_reservoir(reservoir.settings())), options_(checked(options)) {}

Classifier Classifier::average(std::span<const Classifier> models) {
  require(!models.empty(), "an average needs at least one model");
  Classifier averaged(*models.front().reservoir_, models.front().options_);
  for (const Classifier& model : models) {
    require(model.others_.empty(), "the models to average must not be averages themselves");
    if (&model != models.data()) averaged.others_.emplace_back(*model.reservoir_, model.options_);
  }
  return averaged;
}

Classifier& Classifier::fit(std::span<const ConstView> sequences, std::span<const Index> labels) {
  std::vector<Classifier> others = others_;
  for (Classifier& other : others) other.fit(sequences, labels);
  const Problem problem(*reservoir_, options_, sequences, labels);
  auto [ridge, sharpness] =
      options_.ridge ? std::pair(*options_.ridge, Sharpness{}) : problem.cross_validate({}, labels);
  const Readout readout = fit_readout(problem.features, problem.targets, {ridge});
  if (options_.ridge) sharpness = fit_sharpness(readout.predict(problem.features), labels);
  learned_ = std::make_shared<const Learned>(Learned{problem.pooler, readout, sharpness.value});
  others_ = std::move(others);
  return *this;
}

RidgeScore Classifier::validate(std::span<const ConstView> sequences,
                                std::span<const Index> labels) const {
  const auto [ridge, sharpness] =
      Problem(*reservoir_, options_, sequences, labels).cross_validate(options_.ridge, labels);
  return {ridge, sharpness.log_loss};
}

Matrix Classifier::probabilities(std::span<const ConstView> sequences) const {
  constexpr Index sequences_at_once = 512;
  const Learned& model = learned();
  model.pooler.require_readable(sequences);
  Matrix chances(std::ssize(sequences), model.readout.outputs());
  Matrix features =
      Matrix::uninitialised(std::min(chances.rows(), sequences_at_once), model.pooler.features());
  in_pieces(chances.rows(), sequences_at_once, [&](Index first, Index count) {
    model.pooler.pool(sequences.subspan(first, count), features.slice_rows(0, count));
    for (Index i = 0; i < count; ++i) {
      model.readout.apply(features.row(i), chances.row(first + i));
      if (!all_finite(chances.row(first + i)))
        throw NumericalFailure(concat("the states overflowed on sequence ", first + i));
      softmax(chances.row(first + i), model.sharpness);
    }
  });
  for (const Classifier& other : others_) add_scaled(1, other.probabilities(sequences), chances);
  scale(1 / real(1 + others_.size()), chances);
  return chances;
}

std::vector<Index> Classifier::predict(std::span<const ConstView> sequences) const {
  const Matrix chances = probabilities(sequences);
  std::vector<Index> labels(chances.rows());
  for (Index i = 0; i < chances.rows(); ++i) labels[i] = index_of_largest(chances.row(i));
  return labels;
}

const Classifier::Learned& Classifier::learned() const {
  require(learned_ != nullptr, "the classifier has not been fitted; call fit first");
  return *learned_;
}

Classifier Classifier::with(const Value& changes,
                            std::span<const std::string_view> other_names) const {
  ReservoirPtr changed = reservoir_;
  const Value own = apply_to_reservoir(changed, changes, write_options(options_), other_names);
  Classifier model(*changed, read_options(own, options_));
  for (const Classifier& other : others_) model.others_.push_back(other.with(changes, other_names));
  return model;
}

Value Classifier::settings() const { return reservoir_->settings().with(write_options(options_)); }
const Readout& Classifier::readout() const { return learned().readout; }

Value Classifier::store() const {
  Value stored{{"reservoir", reservoir_->settings()},
               {"options", write_options(options_)},
               {"others", list_of(others_, &Classifier::store)}};
  if (!learned_) return stored;
  return stored.with({{"scaling", learned_->pooler.scaling.store()},
                      {"network", learned_->pooler.network->store()},
                      {"readout", learned_->readout.store()},
                      {"sharpness", learned_->sharpness}});
}

Classifier Classifier::restore(const Value& stored) {
  Classifier model(*make_reservoir(stored["reservoir"]),
                   read_options<ClassifierOptions>(stored["options"]));
  for (const Value& other : stored["others"].list()) model.others_.push_back(restore(other));
  if (stored.find("network") == nullptr) return model;
  const Learned learned{{Scaling::restore(stored["scaling"]), restore_network(stored["network"]),
                         model.options_.pooling, model.options_.segments, model.options_.fill_gaps},
                        Readout::restore(stored["readout"]),
                        stored["sharpness"].number()};
  Range::above(0).check("sharpness", learned.sharpness);
  require(learned.pooler.network->sizes().inputs == learned.pooler.scaling.columns() &&
              learned.pooler.features() == learned.readout.features() &&
              learned.readout.outputs() > 1,
          "the parts of the classifier do not fit together");
  for (const Classifier& other : model.others_) {
    require(other.readout().outputs() == learned.readout.outputs(),
            "the classifiers that are averaged have different classes");
  }
  model.learned_ = std::make_shared<const Learned>(learned);
  return model;
}

}  // namespace millpond
