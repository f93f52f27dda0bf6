#include "common.hpp"

namespace millpond::python {

void bind_readout(nb::module_& module) {
  model_class<Readout>(module, "Readout")
      .def("weights", &Readout::weights)
      .def("intercept", &Readout::intercept)
      .def("ridge", &Readout::ridge)
      .def("predict", &Readout::predict, Computing());
  module.def(
      "fit_readout",
      [](ConstView states, ConstView targets, const Value& settings) {
        return fit_readout(states, targets, read_options<ReadoutOptions>(settings));
      },
      Computing());
}

}  // namespace millpond::python
