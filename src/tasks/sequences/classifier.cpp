#include "millpond/tasks/classifier.hpp"

#include "base/fields.hpp"
#include "base/vector_ops.hpp"
#include "tasks/sequences/fitted.hpp"
#include "tasks/sequences/odds.hpp"

namespace millpond {

using sequences::Fitted;
using sequences::Odds;

namespace {

struct Labelled {
  Labelled(std::span<const ConstView> sequences, std::span<const Index> labels,
           std::span<const double> weights)
      : data(sequences, as_column(numbers_of(labels, sequences.size())), weights) {
    require(!labels.empty() && std::ranges::min(data.answers) < std::ranges::max(data.answers),
            "the labels must hold at least two classes, and not one class");
    truth = Matrix(data.answers.rows(), std::ranges::max(labels) + 1);
    for (Index i = 0; i < truth.rows(); ++i) truth(i, static_cast<Index>(data.answers(i, 0))) = 1;
  }

  static Vector numbers_of(std::span<const Index> labels, size_t sequences) {
    require(sequences == labels.size(), "there must be one label for each of the ", sequences,
            " sequences, got ", labels.size());
    for (const Index label : labels) Range::count(0, limits::channels).check("a label", label);
    return {labels.begin(), labels.end()};
  }

  sequences::Answered data;
  Matrix truth;
};

}  // namespace

struct Classifier::Model {
  Fitted fitted;
  Odds odds;
};

Classifier::Classifier(const Reservoir& reservoir, const ClassifierOptions& options)
    : members_{Description<ClassifierOptions>::of(reservoir, options)} {}

Classifier::Classifier(std::vector<Description<ClassifierOptions>> members)
    : members_(std::move(members)) {
  require(!members_.empty(), "a classifier needs at least one member");
}

Classifier Classifier::average(std::span<const Classifier> models) {
  std::vector<Description<ClassifierOptions>> members;
  for (const Classifier& model : models) members.append_range(model.members_);
  return Classifier(std::move(members));
}

Classifier Classifier::with(const Value& changes,
                            std::span<const std::string_view> other_names) const {
  Classifier changed(members_);
  for (auto& member : changed.members_) member = member.with(changes, other_names);
  return changed;
}

Classifier& Classifier::fit(std::span<const ConstView> sequences, std::span<const Index> labels,
                            std::span<const double> weights) {
  const auto [data, truth] = Labelled(sequences, labels, weights);
  std::vector<std::shared_ptr<const Model>> models;
  for (const auto& member : members_) {
    auto [fitted, left_out] = Fitted::fit(member, data, truth);
    models.push_back(
        std::make_shared<const Model>(std::move(fitted), Odds::fit(left_out, truth, data.weights)));
  }
  models_ = std::move(models);
  return *this;
}

RidgeScore Classifier::validate(std::span<const ConstView> sequences,
                                std::span<const Index> labels) const {
  const auto [data, truth] = Labelled(sequences, labels, {});
  const auto [fitted, left_out] = Fitted::fit(members_.front(), data, truth);
  return {fitted.readout.ridge(),
          Odds::fit(left_out, truth, data.weights).log_loss(left_out, truth, data.weights)};
}

Matrix Classifier::probabilities(std::span<const ConstView> sequences) const {
  Matrix means(std::ssize(sequences), readout().outputs());
  for (const auto& model : models()) {
    Matrix chances = model->fitted.predict(sequences);
    for (Index i = 0; i < chances.rows(); ++i) model->odds.apply(chances.row(i));
    add_scaled(1, chances, means);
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

Index Classifier::channels() const { return models().front()->fitted.pooler.channels(); }
const Readout& Classifier::readout() const { return models().front()->fitted.readout; }

Value Classifier::store() const {
  Value::List members = list_of(members_, &Description<ClassifierOptions>::store).list();
  for (size_t i = 0; const auto& model : models_) {
    members[i] =
        members[i]
            .with(model->fitted.store())
            .with({{"sharpness", model->odds.sharpness}, {"offsets", model->odds.offsets}});
    ++i;
  }
  return {{"members", members}};
}

Classifier Classifier::restore(const Value& stored) {
  std::vector<Description<ClassifierOptions>> members;
  std::vector<std::shared_ptr<const Model>> models;
  for (const Value& member : stored["members"].list()) {
    members.push_back(Description<ClassifierOptions>::restore(member));
    if (member.find("readout") == nullptr) continue;
    const Model& model = *models.emplace_back(std::make_shared<const Model>(
        Fitted::restore(member, members.back()),
        Odds{member["sharpness"].number(), member["offsets"].numbers()}));
    Range::above(0).check("sharpness", model.odds.sharpness);
    const Index classes = model.fitted.readout.outputs();
    require(classes > 1 && classes == models.front()->fitted.readout.outputs() &&
                classes == std::ssize(model.odds.offsets) && all_finite(model.odds.offsets),
            "the parts of the classifier do not fit together");
  }
  Classifier restored(std::move(members));
  restored.models_ = std::move(models);
  return restored;
}

Matrix confusion_matrix(std::span<const Index> truth, std::span<const Index> predicted,
                        Index classes) {
  require(truth.size() == predicted.size(), "there must be one label for each of the ",
          predicted.size(), " sequences, got ", truth.size());
  Matrix counts(classes, classes);
  for (size_t i = 0; i < truth.size(); ++i) {
    for (const Index label : {truth[i], predicted[i]})
      Range::count(0, classes - 1).check("a label", label);
    ++counts(truth[i], predicted[i]);
  }
  return counts;
}

}  // namespace millpond
