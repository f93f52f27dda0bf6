#include "common.hpp"

namespace millpond::python {

void bind_regressor(nb::module_& module) {
  using Sequences = std::vector<ConstView>;
  task_class<Regressor, RegressorOptions>(module, "Regressor")
      .def(
          "fitted_to",
          [](Regressor model, const Sequences& inputs, const Sequences& targets,
             const Sequences& weights) { return model.fit(inputs, targets, weights); },
          Computing())
      .def(
          "with_piece",
          [](Regressor model, ConstView inputs, ConstView targets) {
            return model.partial_fit(inputs, targets);
          },
          Computing())
      .def(
          "predict",
          [](const Regressor& model, const Sequences& inputs) { return model.predict(inputs); },
          Computing())
      .def("channels", &Regressor::channels, Computing())
      .def("stream", &Regressor::stream, Computing());

  model_class<RegressionStream>(module, "RegressionStream")
      .def("step", &RegressionStream::step)
      .def("run", &RegressionStream::run, Computing());

  model_class<OnlineRegressor>(module, "OnlineRegressor")
      .def_static(
          "create",
          [](const Value& reservoir, Index inputs, Index outputs, const Value& settings,
             bool feedback) {
            return OnlineRegressor(*make_reservoir(reservoir), inputs, outputs,
                                   read_options<OnlineOptions>(settings), feedback);
          },
          Computing())
      .def("step", &OnlineRegressor::step)
      .def("run", &OnlineRegressor::run, nb::arg(), nb::arg().none(), Computing())
      .def("readout", &OnlineRegressor::readout);
}

}  // namespace millpond::python
