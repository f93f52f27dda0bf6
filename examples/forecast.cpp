// Tunes a forecaster, saves it, and forecasts from the saved file, as it could from Python's.

#include <exception>
#include <iostream>
#include <millpond/millpond.hpp>

int main() try {
  const millpond::Matrix series = millpond::systems::lorenz(2500);
  const millpond::Tuning best =
      millpond::tune(series.slice_rows(0, 1500), {.units = 60, .trials = 16});
  millpond::save(best.model, "lorenz.millpond");

  const auto model = millpond::load<millpond::Forecaster>("lorenz.millpond");
  const millpond::Matrix forecast = model.forecast(1000);
  std::cout << millpond::forecast_horizon(forecast, series.slice_rows(1500, 1000)) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
