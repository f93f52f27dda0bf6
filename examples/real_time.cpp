// Learns a signal's next value inside a loop that may not allocate.

#include <array>
#include <cmath>
#include <exception>
#include <iostream>
#include <millpond/millpond.hpp>

int main() try {
  millpond::OnlineRegressor model(millpond::Esn({.units = 50}), 1, 1, {.forgetting = 0.999});
  double error = 0;
  for (int tick = 0; tick < 1000; ++tick) {
    const std::array input{std::sin(0.2 * tick)};
    const std::array target{std::sin(0.2 * (tick + 1))};
    error = model.step(input, target)[0] - target[0];
  }
  std::cout << "The last error was " << error << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
