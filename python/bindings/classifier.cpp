#include "common.hpp"

namespace millpond::python {

void bind_classifier(nb::module_& module) {
  using Sequences = std::vector<ConstView>;
  task_class<Classifier, ClassifierOptions>(module, "Classifier")
      .def(
          "fitted_to",
          [](Classifier model, const Sequences& sequences, const std::vector<Index>& labels) {
            return model.fit(sequences, labels);
          },
          Computing())
      .def(
          "probabilities",
          [](const Classifier& model, const Sequences& sequences) {
            return model.probabilities(sequences);
          },
          Computing());
}

}  // namespace millpond::python
