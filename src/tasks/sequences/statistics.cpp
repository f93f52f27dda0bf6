#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/multiscale/bank.hpp"
#include "parts/multiscale/whitening.hpp"
#include "tasks/sequences/summary.hpp"

namespace millpond::sequences {
namespace {

using kernels::scale_units;
using kernels::Tally;
using multiscale::Floats;
using multiscale::Scale;

/// As in `kernels::Probing`.
struct Probes {
  Floats weights;
  Floats thresholds;
  Floats head_starts;

  Value store() const {
    return list_of(std::array{weights, thresholds, head_starts}, multiscale::to_value);
  }
};

/// At most a thousand or so, evenly spread.
Matrix some_states(const Scale& scale, std::span<const Matrix> samples) {
  Index rows = 0;
  for (const Matrix& signals : samples) rows += signals.rows();
  const Index every = rows / scale.stride() / 1000 + 1;
  Vector states;
  Index next = 0;
  for (const Matrix& signals : samples) {
    scale.run(signals, [&](const Scale::Steps& steps) {
      for (; next < steps.count; next += every)
        states.append_range(std::span(steps.state(next), scale_units));
      next -= steps.count;
    });
  }
  return Matrix(ConstView{states.data(), std::ssize(states) / scale_units, scale_units});
}

/// Each has deviation 1 over the states, and its value at one of them as its threshold.
Probes draw_probes(ConstView states, Index count, Random random) {
  const multiscale::Whitening whitening(states, 0.3);
  Probes probes{Floats(scale_units * count), {}, {}};
  for (Index p = 0; p < count; ++p) {
    std::array<double, scale_units> amounts{}, direction{};
    double variance = 1e-6;
    for (Index k = 0; k < scale_units; ++k) {
      amounts[k] = random.normal();
      variance += amounts[k] * amounts[k] * whitening.variances[k];
    }
    scale(1 / std::sqrt(variance), amounts);
    add_rows(whitening.axes, amounts, direction, direction);
    for (Index j = 0; j < scale_units; ++j)
      probes.weights[j * count + p] = static_cast<float>(direction[j]);
    // It is set a little off that state, which may recur, so that rounding decides nothing.
    const double threshold = dot(direction, states.row(random.below(states.rows))) + 1e-3;
    probes.thresholds.push_back(static_cast<float>(threshold));
    probes.head_starts.push_back(static_cast<float>(threshold - dot(direction, whitening.centre)));
  }
  return probes;
}

class Statistics final : public Summary {
 public:
  Statistics(Index channels, std::vector<Scale> scales, std::vector<Probes> probes)
      : channels_(channels),
        scales_(std::move(scales)),
        probes_(std::move(probes)),
        each_(std::ssize(probes_.front().thresholds)) {}

  Index channels() const override { return channels_; }
  Index features() const override { return kinds_of_statistic * std::ssize(scales_) * each_; }

  void write(ConstView sequence, std::span<double> row) const override {
    const Matrix signals = multiscale::signals_of(sequence);
    const View by_kind{row.data(), kinds_of_statistic, features() / kinds_of_statistic};
    for (Index k = 0; k < std::ssize(scales_); ++k) {
      if (sequence.rows > 10'000) checkpoint();
      std::array<float, kernels::tallies * kernels::most_rivals * scale_units> tallies{};
      const Probes& own = probes_[k];
      Index count = 0;
      scales_[k].run(signals, [&](const Scale::Steps& steps) {
        kernels::active().probe_states({steps.state(0), steps.count, each_, own.weights.data(),
                                        own.thresholds.data(), own.head_starts.data(),
                                        tallies.data()});
        count += steps.count;
      });
      write_tallies(tallies, static_cast<float>(count), by_kind.slice_cols(k * each_, each_));
    }
  }

  Value store() const override {
    return {{"statistics", Value{{"channels", channels_},
                                 {"scales", list_of(scales_, &Scale::store)},
                                 {"probes", list_of(probes_, &Probes::store)}}}};
  }

 private:
  /// The share of the time above the threshold; how early that is; the mean excess; the longest
  /// run; and the share of the time that a probe leads its rivals.
  void write_tallies(std::span<const float> tallies, float steps, View by_kind) const {
    const auto of = [&](Tally which) { return &tallies[std::to_underlying(which) * each_]; };
    const float *above = of(Tally::above), *since = of(Tally::since), *excess = of(Tally::excess),
                *longest = of(Tally::longest), *wins = of(Tally::wins);
    const float share = 1 / steps;
    const auto write = [&](Index kind, const auto& value) {
      for (Index p = 0; p < by_kind.cols; ++p) by_kind(kind, p) = value(p);
    };
    write(0, [&](Index p) { return above[p] * share; });
    write(1, [&](Index p) {
      return (since[p] * share - above[p] * (0.5F + 0.5F * share)) / (above[p] + 1e-3F);
    });
    write(2, [&](Index p) { return excess[p] / (above[p] + 1e-3F); });
    write(3, [&](Index p) { return longest[p]; });
    write(4, [&](Index p) { return wins[p] * share; });
  }

  Index channels_;
  std::vector<Scale> scales_;
  std::vector<Probes> probes_;
  Index each_;
};

}  // namespace

SummaryPtr statistics_of(const MultiscaleOptions& options, std::span<const Matrix> samples,
                         Index reach, Index count) {
  // Past a few thousand sequences, the readout's time goes as the square of the features.
  const Index rivals = count <= 1500 ? 4 : count <= 3500 ? 2 : 1;
  std::vector<Matrix> signals;
  for (const Matrix& sequence : samples) signals.push_back(multiscale::signals_of(sequence));
  const Index channels = samples.front().cols();
  std::vector<Scale> scales = multiscale::draw_scales(options, channels, reach, signals);
  std::vector<Probes> probes(scales.size());
  parallel_for(std::ssize(scales), [&](Index k) {
    probes[k] = draw_probes(some_states(scales[k], signals), rivals * scale_units,
                            {options.seed, Purpose::output_weights, k});
  });
  return std::make_shared<Statistics>(channels, std::move(scales), std::move(probes));
}

SummaryPtr restore_statistics(const Value& stored) {
  const Index channels = stored["channels"].integer();
  std::vector<Scale> scales = multiscale::restore_scales(stored["scales"], channels);
  std::vector<Probes> probes;
  for (const Value& arrays : stored["probes"].list()) {
    require(arrays.list().size() == 3, "a scale's probes are incomplete");
    const Index count = std::ssize(stored["probes"].list()[0].list()[1].numbers());
    require(count > 0 && count % scale_units == 0 && count <= kernels::most_rivals * scale_units,
            "a scale cannot have ", count, " probes");
    probes.push_back({multiscale::floats_of(arrays.list()[0], scale_units * count),
                      multiscale::floats_of(arrays.list()[1], count),
                      multiscale::floats_of(arrays.list()[2], count)});
  }
  require(probes.size() == scales.size(), "each scale needs its probes");
  return std::make_shared<Statistics>(channels, std::move(scales), std::move(probes));
}

}  // namespace millpond::sequences
