#include "millpond/tasks/classifier.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/readout/examples.hpp"
#include "parts/readout/leave_one_out.hpp"
#include "tasks/classification/pooled_features.hpp"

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
Sharpness fit_sharpness(ConstView scores, std::span<const Index> labels,
                        std::span<const double> weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  const double doubt = 1 / (total + 2);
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
        slope += weights[i] *
                 (chances[k] - doubt / real(scores.cols) - (k == labels[i] ? 1 - doubt : 0)) *
                 scores(i, k);
        bend += weights[i] * chances[k] * (scores(i, k) - mean) * (scores(i, k) - mean);
      }
      result.log_loss -=
          weights[i] * std::log(chances[labels[i]] + doubt / real(scores.cols)) / total;
    }
    const double step = bend > 0 ? std::clamp(-slope / bend, -result.value / 2, result.value) : 0;
    if (std::abs(step) < 1e-3 * result.value) break;
    result.value += step;
  }
  result.log_loss += doubt;  // keeps it above 0
  return result;
}

struct Example {
  Index label;
  ConstView rows;

  /// Any order will do, so long as only equals tie.
  bool operator<(const Example& other) const {
    const auto outline = [](const Example& e) {
      return std::tuple(e.label, e.rows.rows, e.rows.cols);
    };
    if (outline(*this) != outline(other)) return outline(*this) < outline(other);
    for (Index t = 0; t < rows.rows && rows.cols > 0; ++t) {
      if (const int order =
              std::memcmp(rows.row(t).data(), other.rows.row(t).data(), rows.row(t).size_bytes()))
        return order < 0;
    }
    return false;
  }
};

/// The labelled sequences that have any weight. Copies become one of their summed weight, or
/// each would give the others away when it is left out.
struct Labelled {
  std::vector<ConstView> sequences;
  std::vector<Index> labels;
  Vector weights;
  Index classes = 0;

  Labelled(std::span<const ConstView> all, std::span<const Index> all_labels,
           std::span<const double> all_weights) {
    require(all.size() == all_labels.size(), "there must be one label for each of the ", all.size(),
            " sequences, got ", all_labels.size());
    require_weights(as_column(all_weights), std::ssize(all));
    std::map<Example, size_t> places;
    for (size_t i = 0; i < all.size(); ++i) {
      Range::count(0, limits::channels).check("a label", all_labels[i]);
      classes = std::max(classes, all_labels[i] + 1);
      if (!all_weights.empty() && all_weights[i] == 0) continue;
      const auto [place, is_new] = places.try_emplace({all_labels[i], all[i]}, sequences.size());
      if (is_new) {
        sequences.push_back(all[i]);
        labels.push_back(all_labels[i]);
        weights.push_back(0);
      }
      weights[place->second] += all_weights.empty() ? 1 : all_weights[i];
    }
    require(all.empty() || !labels.empty(), "every sample_weight is zero");
    require(!labels.empty() && std::ranges::min(labels) < std::ranges::max(labels),
            "the labels must hold at least two classes, and not one class");
  }
};

struct Problem {
  const Labelled& data;
  Pooler pooler;
  Matrix features;
  Matrix targets;

  Problem(const Description<ClassifierOptions>& description, const Labelled& labelled)
      : data(labelled),
        pooler(Pooler::prepare(description, data.sequences, data.weights)),
        features(Matrix::uninitialised(std::ssize(data.labels), pooler.features())),
        targets(features.rows(), data.classes) {
    pooler.pool(data.sequences, features);
    require_finite_sums(features);
    for (Index i = 0; const Index label : data.labels) targets(i++, label) = 1;
  }

  /// Of ridges that do equally well, the largest.
  std::pair<double, Sharpness> cross_validate(std::optional<double> ridge) const {
    const LeaveOneOut left_out(features, targets, data.weights);
    std::pair<double, Sharpness> best{0, {1, infinity}};
    for (const double candidate : ridge ? Vector{*ridge} : left_out.ridges()) {
      const Sharpness fitted =
          fit_sharpness(left_out.predictions(candidate), data.labels, data.weights);
      if (fitted.log_loss < best.second.log_loss) best = {candidate, fitted};
    }
    return best;
  }
};

}  // namespace

struct Classifier::Model {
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
    : members_{Description<ClassifierOptions>::of(reservoir, options)} {}

Classifier Classifier::average(std::span<const Classifier> models) {
  require(!models.empty(), "an average needs at least one model");
  Classifier averaged;
  for (const Classifier& model : models)
    std::ranges::copy(model.members_, std::back_inserter(averaged.members_));
  return averaged;
}

Classifier Classifier::with(const Value& changes,
                            std::span<const std::string_view> other_names) const {
  Classifier changed;
  for (const auto& member : members_) changed.members_.push_back(member.with(changes, other_names));
  return changed;
}

Classifier& Classifier::fit(std::span<const ConstView> sequences, std::span<const Index> labels,
                            std::span<const double> weights) {
  const Labelled data(sequences, labels, weights);
  std::vector<std::shared_ptr<const Model>> fitted;
  for (const auto& member : members_) {
    const Problem problem(member, data);
    const std::optional<double>& given = member.options.ridge;
    auto [ridge, sharpness] = given ? std::pair(*given, Sharpness{}) : problem.cross_validate({});
    const Readout readout =
        fit_readout(problem.features, problem.targets, {ridge}, as_column(data.weights));
    if (given)
      sharpness = fit_sharpness(readout.predict(problem.features), data.labels, data.weights);
    fitted.push_back(
        std::make_shared<const Model>(Model{problem.pooler, readout, sharpness.value}));
  }
  models_ = std::move(fitted);
  return *this;
}

RidgeScore Classifier::validate(std::span<const ConstView> sequences,
                                std::span<const Index> labels) const {
  const Labelled data(sequences, labels, {});
  const auto [ridge, sharpness] = Problem(members_.front(), data).cross_validate(options().ridge);
  return {ridge, sharpness.log_loss};
}

Matrix Classifier::probabilities(std::span<const ConstView> sequences) const {
  constexpr Index sequences_at_once = 512;
  Matrix means(std::ssize(sequences), readout().outputs());
  Vector chances(means.cols());
  for (const auto& model : models()) {
    model->pooler.require_readable(sequences);
    Matrix features =
        Matrix::uninitialised(std::min(means.rows(), sequences_at_once), model->pooler.features());
    in_pieces(means.rows(), sequences_at_once, [&](Index first, Index count) {
      model->pooler.pool(sequences.subspan(first, count), features.slice_rows(0, count));
      for (Index i = 0; i < count; ++i) {
        model->readout.apply(features.row(i), chances);
        if (!all_finite(chances))
          throw NumericalFailure(concat("the states overflowed on sequence ", first + i));
        softmax(chances, model->sharpness);
        add_scaled(1, chances, means.row(first + i));
      }
    });
  }
  scale(1 / real(models_.size()), means);
  return means;
}

std::vector<Index> Classifier::predict(std::span<const ConstView> sequences) const {
  const Matrix chances = probabilities(sequences);
  std::vector<Index> labels(chances.rows());
  for (Index i = 0; i < chances.rows(); ++i) labels[i] = index_of_largest(chances.row(i));
  return labels;
}

const std::vector<std::shared_ptr<const Classifier::Model>>& Classifier::models() const {
  require(!models_.empty(), "the classifier has not been fitted; call fit first");
  return models_;
}

Index Classifier::channels() const { return models().front()->pooler.scaling.columns(); }
const Readout& Classifier::readout() const { return models().front()->readout; }

Value Classifier::store() const {
  Value::List members = list_of(members_, &Description<ClassifierOptions>::store).list();
  for (size_t i = 0; const auto& model : models_) {
    members[i] = members[i]
                     .with(model->pooler.store())
                     .with({{"readout", model->readout.store()}, {"sharpness", model->sharpness}});
    ++i;
  }
  return {{"members", members}};
}

Classifier Classifier::restore(const Value& stored) {
  Classifier restored;
  for (const Value& member : stored["members"].list()) {
    const auto& description =
        restored.members_.emplace_back(Description<ClassifierOptions>::restore(member));
    if (member.find("network") == nullptr) continue;
    const auto model = restored.models_.emplace_back(std::make_shared<const Model>(
        Model{Pooler::restore(member, description.options), Readout::restore(member["readout"]),
              member["sharpness"].number()}));
    Range::above(0).check("sharpness", model->sharpness);
    require(model->pooler.features() == model->readout.features() && model->readout.outputs() > 1 &&
                model->readout.outputs() == restored.readout().outputs(),
            "the parts of the classifier do not fit together");
  }
  require(!restored.members_.empty(), "it has no members");
  return restored;
}

}  // namespace millpond
