#include "millpond/parts/window.hpp"

#include <algorithm>

#include "base/fields.hpp"

namespace millpond {
namespace {

class DelayLine final : public Network {
 public:
  DelayLine(Index rows, Index inputs) : rows_(rows), inputs_(inputs) {
    Range::count(1, limits::units).check("the rows of a window", rows);
    Range::count(1, limits::units / rows).check("the inputs of such a window", inputs);
  }

  Sizes sizes() const override { return {inputs_, rows_ * inputs_ + 1, rows_ * inputs_ + 1, 0}; }

  void advance(ConstView inputs, std::span<double> state, std::span<double>,
               View features) const override {
    for (Index t = 0; t < inputs.rows; ++t) {
      std::copy(state.begin() + 1, state.end() - 1, state.begin());
      for (Index c = 0; c < inputs_; ++c) state[(c + 1) * rows_ - 1] = inputs(t, c);
      state.back() = std::min(state.back() + 1, real(rows_));
      std::ranges::copy(state, features.row(t).begin());
    }
  }

  Value store() const override {
    return {{"kind", Window::kind}, {"rows", rows_}, {"inputs", inputs_}};
  }

 private:
  Index rows_;
  Index inputs_;
};

}  // namespace

void list_fields(WindowOptions& options, Fields& fields) {
  fields("rows", options.rows, Range::count(2, 100'000));
  fields("units", options.units, Range::count(0, 100'000));
  fields("season", options.season, Range::count(1, 50'000));
  require(2 * options.season <= options.rows, "a window of ", options.rows,
          " rows must hold two seasons of ", options.season);
  fields("experts", options.experts, Range::count(1, 256));
  fields("adapts", options.adapts);
  fields("seed", options.seed);
}

NetworkPtr Window::build_network(Index inputs, const TrainingInputs&) const {
  return std::make_shared<DelayLine>(options().rows, inputs);
}

NetworkPtr Window::restore_network(const Value& stored) {
  return std::make_shared<DelayLine>(stored["rows"].integer(), stored["inputs"].integer());
}

}  // namespace millpond
