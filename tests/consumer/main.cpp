// Trains models of its own, one on a reservoir of its own, then checks that a saved model gives the
// forecast in a CSV file.

#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <millpond/millpond.hpp>
#include <string>

#include "springs.hpp"

namespace {

bool forecasts_lorenz() {
  const millpond::Matrix series = millpond::systems::lorenz(3500);
  millpond::Forecaster model{millpond::Esn()};
  const millpond::Matrix forecast = model.fit(series.slice_rows(0, 3000)).forecast(500);
  return millpond::forecast_horizon(forecast, series.slice_rows(3000, 500)) > 5;
}

/// With every task, the tuner, a grid of trials and the model file.
bool uses_springs() {
  using namespace millpond;
  register_reservoir(ReservoirKind::of<Springs>());
  const Matrix series = systems::lorenz(700);
  const ConstView past = series.slice_rows(0, 600);
  const ConstView x = series.view().slice_cols(0, 1);

  const Tuning best = tune(past, {.trials = 8, .reservoir = std::make_shared<Springs>()});
  save(best.model, "springs.millpond");
  const Matrix forecast = load<Forecaster>("springs.millpond").forecast(100);
  const Matrix predicted = Regressor(Springs()).fit(series, x).predict(series);
  const Matrix learned = OnlineRegressor(Springs(), 3, 1).run(series, x);

  std::vector<ConstView> pieces;
  std::vector<Index> sides;
  for (Index t = 0; t < series.rows(); t += 10) {
    pieces.push_back(series.slice_rows(t, 5));
    sides.push_back(x(t + 2, 0) > 0 ? 1 : 0);
  }
  const Value settings{{"reservoir", "springs"}, {"training_steps", 400}, {"forecast_steps", 200}};
  const auto results =
      Grid({.trials = 1, .settings = settings, .grid = {{"units", Value::List{2, 40}}}}).run();

  return forecast == best.model.forecast(100) && best.search.importance.front().name == "damping" &&
         valid_time(forecast, series.slice_rows(600, 100)) > 20 &&
         nrmse(predicted.slice_rows(100, 600), x.slice_rows(100, 600)) < 0.05 &&
         nrmse(learned.slice_rows(600, 100), x.slice_rows(600, 100)) < 0.05 &&
         Classifier(Springs()).fit(pieces, sides).predict(pieces) == sides &&
         results[1].values[0] > results[0].values[0];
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
  return count == 3 && forecasts_lorenz() && uses_springs() &&
                 matches_csv(arguments[1], arguments[2])
             ? EXIT_SUCCESS
             : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
