// Trains a model of its own, then checks that a saved model gives the forecast in a CSV file.

#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <millpond/millpond.hpp>
#include <string>

namespace {

bool forecasts_lorenz() {
  const millpond::Matrix series = millpond::systems::lorenz(3500);
  millpond::Forecaster model{millpond::Esn()};
  const millpond::Matrix forecast = model.fit(series.slice_rows(0, 3000)).forecast(500);
  return millpond::forecast_horizon(forecast, series.slice_rows(3000, 500)) > 5;
}

bool matches_csv(const char* model_path, const char* csv_path) {
  std::ifstream csv(csv_path);
  std::string header;
  std::getline(csv, header);
  for (const double value : millpond::load<millpond::Forecaster>(model_path).forecast(20)) {
    double written = 0;
    if (!(csv >> written) || written != value) return false;
    csv.ignore();
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) try {
  return count == 3 && forecasts_lorenz() && matches_csv(arguments[1], arguments[2]) ? EXIT_SUCCESS
                                                                                     : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
