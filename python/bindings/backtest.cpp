#include "common.hpp"

namespace millpond::python {

Value summary_of(const Backtest::Method& method) {
  return {{"name", method.name},
          {"errors", method.errors},
          {"scaled_error", method.scaled_error},
          {"by_step", method.by_step},
          {"is_ahead", method.standing == Backtest::Method::Standing::ahead}};
}

void bind_backtest(nb::module_& module) {
  nb::class_<Backtest>(module, "Backtest")
      .def("summary",
           [](const Backtest& result) -> Value {
             const auto outlier = [](const Backtest::Outlier& o) -> Value {
               return Value::List{o.row, o.column, o.value};
             };
             return {{"outliers", list_of(result.outliers, outlier)},
                     {"methods", list_of(result.methods, summary_of)},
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
