#include "shared.hpp"

namespace millpond::python {
namespace {

std::pair<Matrix, Matrix> edges(Interval interval) {
  return {std::move(interval.lower), std::move(interval.upper)};
}

template <class Model>
Model with_physics(const Model& model, nb::object caller) {
  return model.with_physics(
      [shared = Shared(std::move(caller))](std::span<const double> row, std::span<double> next) {
        const auto predicted = shared.call<Matrix>("__call__", Matrix(as_row(row)), next.size());
        require_shape("what physics gave", predicted, 1, std::ssize(next));
        std::ranges::copy(predicted, next.begin());
      });
}

}  // namespace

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
      .def("smooth", &Forecaster::smooth, Computing())
      .def("with_physics", with_physics<Forecaster>)
      .def("members", &Forecaster::members)
      .def("has_intervals", &Forecaster::has_intervals)
      .def("baseline", &Forecaster::baseline)
      .def(
          "interval",
          [](const Forecaster& model, ConstView forecast, double level) {
            return edges(model.interval(forecast, level));
          },
          Computing())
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
      .def(
          "sample",
          [](const ForecastStream& live, const Value& steps, const Value& paths,
             std::optional<ConstView> drivers, const Value& seed) {
            return live.sample(steps.integer("steps"), paths.integer("paths"), drivers,
                               seed.integer("seed"));
          },
          nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg().none(), Computing())
      .def(
          "interval",
          [](const ForecastStream& live, ConstView forecast, double level,
             std::optional<ConstView> drivers) {
            return edges(live.interval(forecast, level, drivers));
          },
          nb::arg(), nb::arg(), nb::arg().none(), Computing())
      .def("has_intervals", &ForecastStream::has_intervals)
      .def("with_physics", with_physics<ForecastStream>)
      .def("unseen", &ForecastStream::unseen)
      .def("copy", [](const ForecastStream& live) { return live; })
      .def("channels", &ForecastStream::channels)
      .def("outputs", &ForecastStream::outputs)
      .def_prop_ro("inferred", &ForecastStream::inferred);
}

}  // namespace millpond::python
