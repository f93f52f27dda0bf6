#include "common.hpp"
#include "tasks/sequences/pooler.hpp"

namespace millpond::python {
namespace {

using sequences::Pooler;

/// A classifier with no readout, for scikit-learn to put its own on.
struct Features {
  Description<ClassifierOptions> description;
  bool pools;
  std::optional<Pooler> pooler;

  static constexpr std::string_view kind = "features";
  Value store() const { return description.store().with(pooler->store()).with({{"pools", pools}}); }
  static Features restore(const Value& stored) {
    const auto description = Description<ClassifierOptions>::restore(stored);
    return {description, stored["pools"].flag(), Pooler(stored, description)};
  }
};

}  // namespace

void bind_classifier(nb::module_& module) {
  using Sequences = std::vector<ConstView>;
  task_class<Classifier, ClassifierOptions>(module, "Classifier")
      .def(
          "fitted_to",
          [](Classifier model, const Sequences& sequences, const std::vector<Index>& labels,
             const Vector& weights) { return model.fit(sequences, labels, weights); },
          Computing())
      .def("channels", &Classifier::channels)
      .def(
          "probabilities",
          [](const Classifier& model, const Sequences& sequences) {
            return model.probabilities(sequences);
          },
          Computing());

  module.def("confusion_matrix",
             [](const std::vector<Index>& truth, const std::vector<Index>& predicted,
                Index classes) { return confusion_matrix(truth, predicted, classes); });

  task_class<SequenceRegressor, SequenceOptions>(module, "SequenceRegressor")
      .def(
          "fitted_to",
          [](SequenceRegressor model, const Sequences& sequences, ConstView targets,
             const Vector& weights) { return model.fit(sequences, targets, weights); },
          Computing())
      .def("channels", &SequenceRegressor::channels)
      .def(
          "predict",
          [](const SequenceRegressor& model, const Sequences& sequences) {
            return model.predict(sequences);
          },
          Computing());

  model_class<Features>(module, "Features")
      .def_static("create",
                  [](const Value& reservoir, Value settings) {
                    const bool pools = !settings["pooling"].is_none();
                    const auto options = read_options<ClassifierOptions>(
                        pools ? settings : settings.set("pooling", "last"));
                    return Features{{make_reservoir(reservoir), options}, pools, {}};
                  })
      .def("reservoir", [](const Features& map) { return map.description.reservoir->settings(); })
      .def("settings",
           [](const Features& map) {
             Value settings = write_options(map.description.options).without("ridge");
             return map.pools ? settings : settings.set("pooling", {});
           })
      .def(
          "fitted_to",
          [](Features map, const Sequences& sequences) {
            map.pooler = Pooler::fit(map.description, sequences).first;
            return map;
          },
          Computing())
      .def("channels", [](const Features& map) { return map.pooler->channels(); })
      .def("features", [](const Features& map) { return map.pooler->features(); })
      .def(
          "steps",
          [](const Features& map, ConstView series) {
            map.pooler->require_readable({&series, 1});
            return map.pooler->steps(series);
          },
          Computing())
      .def(
          "pooled",
          [](const Features& map, const Sequences& sequences) {
            map.pooler->require_readable(sequences);
            Matrix rows = Matrix::uninitialised(std::ssize(sequences), map.pooler->features());
            map.pooler->pool(
                sequences, [&](Index i, auto row) { std::ranges::copy(row, rows.row(i).begin()); });
            return rows;
          },
          Computing());
}

}  // namespace millpond::python
