#include "millpond/parts/analogue.hpp"

#include <algorithm>

#include "base/fields.hpp"

namespace millpond {
namespace {

class AnalogueNetwork final : public Network {
 public:
  /// The library has a row for each input, and a column for each step.
  AnalogueNetwork(Matrix library, double fading) : library_(std::move(library)), fading_(fading) {
    require(library_.rows() > 0 && library_.cols() > 0, "an analogue needs rows to copy");
  }

  /// The state is how unlike the present each stretch is, by the step at which it ends. Before the
  /// library's start it is taken to be as unlike as some other stretch.
  Sizes sizes() const override {
    return {library_.rows(), library_.rows(), std::max<Index>(library_.cols() - 1, 1), 0, false, 1,
            library_.size()};
  }

  void advance(ConstView inputs, std::span<double> state, std::span<double>,
               View features) const override {
    for (Index t = 0; t < inputs.rows; ++t) {
      const double before_start = state[state.size() / 2];
      std::ranges::copy_backward(state.first(state.size() - 1), state.end());
      state[0] = before_start;
      for (Index c = 0; c < inputs.cols; ++c) {
        const double input = inputs(t, c), kept = c == 0 ? fading_ : 1;
        const double* past = library_.row(c).data();
        for (size_t i = 0; i < state.size(); ++i)
          state[i] = kept * state[i] + (past[i] - input) * (past[i] - input);
      }
      const Index next =
          std::min(std::ranges::min_element(state) - state.begin() + 1, library_.cols() - 1);
      for (Index c = 0; c < inputs.cols; ++c) features(t, c) = library_(c, next);
    }
  }

  Value store() const override {
    return {{"kind", Analogue::kind}, {"library", library_}, {"fading", fading_}};
  }

 private:
  Matrix library_;
  double fading_;
};

}  // namespace

void list_fields(AnalogueOptions& options, Fields& fields) {
  fields("memory", options.memory, {1, 1e6});
}

NetworkPtr Analogue::build_network(Index inputs, const TrainingInputs& training) const {
  require(static_cast<bool>(training),
          "an analogue copies a task's training inputs, so it needs a task");
  const Matrix rows = training().back();
  const Index kept = std::min(rows.rows(), std::clamp<Index>(8000 / inputs, 250, 2000));
  return std::make_shared<AnalogueNetwork>(transposed(rows.slice_rows(rows.rows() - kept, kept)),
                                           1 - 1 / options().memory);
}

NetworkPtr Analogue::restore_network(const Value& stored) {
  return std::make_shared<AnalogueNetwork>(stored["library"].matrix(), stored["fading"].number());
}

}  // namespace millpond
