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
      .def("stream", &Forecaster::stream, nb::arg().none(), Computing())
      .def("lyapunov_spectrum", &Forecaster::lyapunov_spectrum, Computing())
      .def("members", &Forecaster::members)
      .def("has_intervals", &Forecaster::has_intervals)
      .def("interval",
           [](const Forecaster& model, ConstView forecast, double level) {
             Interval interval = model.interval(forecast, level);
             return std::pair(std::move(interval.lower), std::move(interval.upper));
           })
      .def("channels", &Forecaster::channels);

  model_class<ForecastStream>(module, "ForecastStream")
      .def("step", &ForecastStream::step)
      .def("run", &ForecastStream::run, Computing())
      .def(
          "forecast",
          [](const ForecastStream& live, const Value& steps, std::optional<ConstView> drivers) {
            return live.forecast(steps.integer("steps"), drivers);
          },
          nb::arg().none(), nb::arg().none(), Computing())
      .def("channels", &ForecastStream::channels)
      .def("outputs", &ForecastStream::outputs)
      .def_prop_ro("inferred", &ForecastStream::inferred);
}

}  // namespace millpond::python
