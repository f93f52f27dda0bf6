#include "common.hpp"

namespace millpond::python {

void bind_backtest(nb::module_& module) {
  nb::class_<Backtest>(module, "Backtest")
      .def("summary",
           [](const Backtest& result) -> Value {
             const auto method = [](const Backtest::Method& m) -> Value {
               return {{"name", m.name},
                       {"errors", m.errors},
                       {"scaled_error", m.scaled_error},
                       {"by_step", m.by_step},
                       {"is_ahead", m.standing == Backtest::Method::Standing::ahead}};
             };
             const auto outlier = [](const Backtest::Outlier& o) -> Value {
               return Value::List{o.row, o.column, o.value};
             };
             return {{"outliers", list_of(result.outliers, outlier)},
                     {"methods", list_of(result.methods, method)},
                     {"best", result.best().name},
                     {"period", result.period},
                     {"origins", list_of(result.origins)},
                     {"valid_steps", result.valid_steps},
                     {"outlasted", result.outlasted},
                     {"forecasts", list_of(result.forecasts)}};
           })
      .def("coverage", &Backtest::coverage)
      .def("calibrate", [](const Backtest& result, const Forecaster& model) {
        return model.with_intervals(calibrate(result));
      });
  module.def(
      "backtest",
      [](const Forecaster& model, const std::vector<ConstView>& series, const Value& options) {
        return backtest(model, series, read_options<BacktestOptions>(options));
      },
      Computing());
}

}  // namespace millpond::python
