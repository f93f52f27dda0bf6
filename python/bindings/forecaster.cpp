#include "common.hpp"

namespace millpond::python {

void bind_forecaster(nb::module_& module) {
  task_class<Forecaster, ForecasterOptions>(module, "Forecaster")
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
      .def("lyapunov_spectrum", &Forecaster::lyapunov_spectrum, Computing())
      .def("members", &Forecaster::members)
      .def("has_intervals", &Forecaster::has_intervals)
      .def("interval",
           [](const Forecaster& model, ConstView forecast, double level) {
             Interval interval = model.interval(forecast, level);
             return std::pair(std::move(interval.lower), std::move(interval.upper));
           })

      .def("channels", &Forecaster::channels)
      .def("is_fitted", &Forecaster::is_fitted);
}

}  // namespace millpond::python
