#include "common.hpp"

namespace millpond::python {

void bind_measures(nb::module_& module) {
  module.def("forecast_horizon", [](ConstView forecast, ConstView truth, double dt, double exponent,
                                    double threshold, Index channel) {
    return forecast_horizon(forecast, truth, {dt, exponent, threshold, channel});
  });
  module.def("valid_time", [](ConstView forecast, ConstView truth, double dt, double exponent,
                              double threshold, Vector scale) {
    return valid_time(forecast, truth, {dt, exponent, threshold, std::move(scale)});
  });
  module.def("nrmse", &nrmse);
  module.def("r_squared", &r_squared);
}

}  // namespace millpond::python
