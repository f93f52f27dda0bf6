#include "common.hpp"

namespace millpond::python {

void bind_forecaster(nb::module_& module) {
  model_class<Forecaster>(module, "Forecaster")
      .def_static("create",
                  [](const Value& reservoir, const Value& settings) {
                    return Forecaster(*make_reservoir(reservoir),
                                      read_options<ForecasterOptions>(settings));
                  })
      .def(
          "fitted_to",
          [](const Forecaster& model, const std::vector<ConstView>& series, const Value& roles) {
            return model.with(roles).fit(series);
          },
          Computing())
      .def(
          "forecast",
          [](const Forecaster& model, const Value& steps, std::optional<ConstView> history,
             std::optional<ConstView> drivers) {
            return model.forecast(steps.integer("steps"), {history, drivers});
          },
          nb::arg().none(), nb::arg().none(), nb::arg().none(), Computing())
      .def("with_settings",
           [](const Forecaster& model, const Value& changes) { return model.with(changes); })
      .def("reservoir", [](const Forecaster& model) { return model.reservoir()->settings(); })
      .def("settings", [](const Forecaster& model) { return write_options(model.options()); })
      .def("readout", [](const Forecaster& model) { return model.readout(); })
      .def("channels", &Forecaster::channels)
      .def("is_fitted", &Forecaster::is_fitted);
}

}  // namespace millpond::python
