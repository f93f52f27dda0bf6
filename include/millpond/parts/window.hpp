#pragma once

#include "millpond/base/fields.hpp"
#include "millpond/base/random.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond {

struct WindowOptions {
  Index rows = 96;
  /// Random tanh units on the window, beside the window itself.
  Index units = 300;
  /// The mean shape over this many steps is taken off the window and put back in the forecast.
  Index season = 1;
  /// At most so many readouts, each for windows that are alike in how rough and seasonal they are.
  Index experts = 8;
  /// Measure each window from its latest level and in its own size, and fit absolute errors. That
  /// suits series that differ or wander. Otherwise it is measured from its mean, by least squares.
  bool adapts = true;
  Seed seed = 0;
};
void list_fields(WindowOptions& options, Fields& fields);

/// A long delay line. A Forecaster reads all of its `direct_steps` from it, by readouts that every
/// column and every series share. To other tasks its features are just the latest rows: those of
/// each input in turn, oldest first, and then how many have come.
class Window final : public ReservoirOf<Window, WindowOptions> {
 public:
  static constexpr std::string_view kind = "window";
  explicit Window(const WindowOptions& options = {}) : ReservoirOf(options) {}

  Index units() const override { return options().units; }
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
};

}  // namespace millpond
