#include "base/fields.hpp"
#include "parts/multiscale/bank.hpp"
#include "parts/stepping.hpp"

namespace millpond {
namespace {

using multiscale::Scale;

/// Its state is each scale's memory, the last row, and the number of rows so far.
class MultiscaleNetwork final : public Network {
 public:
  MultiscaleNetwork(std::vector<Scale> scales, Index inputs) : scales_(std::move(scales)) {
    const Index features = std::ssize(scales_) * kernels::scale_units;
    sizes_ = {inputs, features, inputs + 1, rows_at_once * 2 * inputs, false, 1, 16 * features};
    for (const Scale& scale : scales_) sizes_.state += scale.memory_size();
  }

  Sizes sizes() const override { return sizes_; }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    const auto last_row = state.last(inputs.cols + 1).first(inputs.cols);
    for (Index first = 0; first < inputs.rows; first += rows_at_once) {
      const View signals{scratch.data(), std::min(rows_at_once, inputs.rows - first),
                         2 * inputs.cols};
      const Index position = step_number(state.back());
      for (Index t = 0; t < signals.rows; ++t) {
        for (Index c = 0; c < inputs.cols; ++c) {
          const double value = signals(t, c) = inputs(first + t, c);
          signals(t, inputs.cols + c) = position + t > 0 ? value - last_row[c] : 0;
          last_row[c] = value;
        }
      }
      respond(signals, position, state, features.slice_rows(first, signals.rows));
      state.back() = real(position + signals.rows);
    }
  }

  Value store() const override {
    return {{"kind", Multiscale::kind},
            {"inputs", sizes_.inputs},
            {"scales", list_of(scales_, &Scale::store)}};
  }

 private:
  static constexpr Index rows_at_once = 32;

  void respond(ConstView signals, Index position, std::span<double> memory, View features) const {
    Scale::Steps steps;  // NOLINT(*-member-init): it is written before it is read
    for (Index column = 0; const Scale& scale : scales_) {
      scale.advance(signals, position, memory, steps);
      for (Index t = 0, step = -1, phase = position % scale.stride(); t < signals.rows; ++t) {
        if (++phase == scale.stride()) {
          phase = 0;
          ++step;
        }
        std::copy_n(steps.state(step), kernels::scale_units, &features(t, column));
      }
      memory = memory.subspan(scale.memory_size());
      column += kernels::scale_units;
    }
  }

  std::vector<Scale> scales_;
  Sizes sizes_{};
};

}  // namespace

void list_fields(MultiscaleOptions& options, Fields& fields) {
  fields("units", options.units, Range::count(1, limits::units));
  fields.automatic("reach", options.reach, Range::count(1, limits::steps));
  fields("spectral_radius", options.spectral_radius, {0, 1000});
  fields("input_scaling", options.input_scaling, {0, 1000});
  fields("bias_scaling", options.bias_scaling, {0, 1000});
  fields("seed", options.seed);
}

std::vector<Dimension> Multiscale::search_space(Aim, Index) const {
  return {{.name = "spectral_radius", .low = 0.4, .high = 1},
          {.name = "input_scaling", .low = 0.1, .high = 5, .log = true},
          {.name = "bias_scaling", .low = 0.02, .high = 1, .log = true}};
}

NetworkPtr Multiscale::build_network(Index inputs, const TrainingInputs& training) const {
  constexpr Index furthest_by_itself = 32, most_samples = 8;
  const std::vector<Matrix> sequences = training ? training() : std::vector<Matrix>();
  std::vector<Matrix> samples;
  for (Index i = 0, count = std::min(std::ssize(sequences), most_samples); i < count; ++i)
    samples.push_back(multiscale::signals_of(sequences[i * std::ssize(sequences) / count]));
  const Index suited =
      sequences.empty()
          ? furthest_by_itself
          : multiscale::usual_reach(std::vector<ConstView>(sequences.begin(), sequences.end()));
  const Index reach = options().reach.value_or(std::min(suited, furthest_by_itself));
  return std::make_shared<MultiscaleNetwork>(
      multiscale::draw_scales(options(), inputs, reach, samples), inputs);
}

NetworkPtr Multiscale::restore_network(const Value& stored) {
  const Index inputs = stored["inputs"].integer();
  return std::make_shared<MultiscaleNetwork>(multiscale::restore_scales(stored["scales"], inputs),
                                             inputs);
}

}  // namespace millpond
