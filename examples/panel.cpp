// Forecasts a year of sales for twenty stores of different sizes.

#include <cmath>
#include <exception>
#include <iostream>
#include <millpond/millpond.hpp>
#include <numbers>
#include <print>

namespace {

millpond::Matrix sales_of(int store) {
  millpond::Random random(store, millpond::Purpose::trajectory);
  millpond::Matrix sales(60, 1);
  for (int month = 0; month < 60; ++month) {
    const double season = 1 + 0.3 * std::sin(std::numbers::pi * month / 6);
    sales(month, 0) = store * season * (100 + 3 * random.normal());
  }
  return sales;
}

}  // namespace

int main() try {
  millpond::Panel panel;
  for (int store = 1; store <= 20; ++store) panel.add(std::to_string(store), sales_of(store));
  const millpond::PanelTuning best = millpond::tune_panel(panel, {.horizon = 12});
  const millpond::PanelForecast ahead = best.model.forecast(12);
  const millpond::Interval band = best.model.interval(ahead, 0.9);
  std::println("Store 1, next month: {:.0f}, between {:.0f} and {:.0f}", ahead.rows(0, 0),
               band.lower(0, 0), band.upper(0, 0));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
