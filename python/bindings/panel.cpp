#include <nanobind/stl/tuple.h>

#include "common.hpp"

namespace millpond::python {
namespace {

Value numbered(const std::vector<SeriesStatus>& statuses) {
  Integers numbers;
  for (const SeriesStatus status : statuses) numbers.push_back(static_cast<std::int32_t>(status));
  return numbers;
}

}  // namespace

void bind_panel(nb::module_& module) {
  model_class<PanelForecaster>(module, "PanelForecaster")
      .def(
          "forecast",
          [](const PanelForecaster& model, const Value& steps, const Value& history,
             std::optional<ConstView> drivers, Index first, Index count) {
            const Panel given = history.is_none() ? Panel() : Panel::restore(history);
            PanelForecast result =
                model.forecast(steps.integer("steps"),
                               {history.is_none() ? nullptr : &given, drivers, first, count});
            return std::tuple(std::move(result.rows), std::move(result.scales),
                              std::move(result.floors), numbered(result.statuses));
          },
          nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), Computing())
      .def("interval",
           [](const PanelForecaster& model, ConstView rows, ConstView scales, ConstView floors,
              double level) {
             Interval edges =
                 model.interval({0, Matrix(rows), {}, Matrix(scales), Matrix(floors)}, level);
             return std::pair(std::move(edges.lower), std::move(edges.upper));
           })
      .def("drivers", &PanelForecaster::drivers)
      .def("channels", [](const PanelForecaster& model) { return model.training().channels(); })
      .def("ids", [](const PanelForecaster& model) { return model.training().ids(); })
      .def("has_intervals", &PanelForecaster::has_intervals)
      .def(
          "statuses", [](const PanelForecaster& model) { return numbered(model.statuses()); },
          Computing());

  nb::class_<PanelBacktest>(module, "PanelBacktest")
      .def("summary",
           [](const PanelBacktest& result) -> Value {
             const auto series = [](const auto& pair) -> Value {
               return Value::List{pair.first, pair.second};
             };
             return {{"methods", list_of(result.methods, summary_of)},
                     {"best", result.best().name},
                     {"by_series", list_of(result.by_series, series)}};
           })
      .def("coverage", &PanelBacktest::coverage);

  nb::class_<PanelSearch>(module, "PanelSearch")
      .def(
          "__init__",
          [](PanelSearch* place, const Value& panel, const Value& settings,
             const std::optional<Forecaster>& only, const Progress& progress, Index threads) {
            const ThreadLimit limit(threads);
            auto options = read_options<PanelOptions>(settings);
            options.only = only;
            options.progress = progress;
            new (place) PanelSearch(std::make_shared<const Panel>(Panel::restore(panel)), options);
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), Computing())
      .def("methods", &PanelSearch::methods)
      .def("evaluate", &PanelSearch::evaluate, Computing())
      .def(
          "finish",
          [](const PanelSearch& search, const std::vector<ConstView>& forecasts, Index threads) {
            const ThreadLimit limit(threads);
            PanelTuning tuning =
                search.finish(std::vector<Matrix>(forecasts.begin(), forecasts.end()));
            const auto method = [](const PanelTuning::Method& m) -> Value {
              return {{"method", m.name}, {"error", m.error}, {"weight", m.weight}};
            };
            return std::tuple(std::move(tuning.model), std::move(tuning.backtest),
                              Value{{"horizon", tuning.horizon},
                                    {"seasons", list_of(tuning.seasons.lengths())},
                                    {"methods", list_of(tuning.methods, method)}});
          },
          Computing());
}

}  // namespace millpond::python
