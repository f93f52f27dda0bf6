#include "tasks/forecasting/paths.hpp"

#include <ranges>

#include "base/parallel.hpp"

namespace millpond::forecasting {
namespace {

/// Past this, an interval's paths are not run on: it keeps its last shape.
constexpr Index most_steps_run = 5000;

bool has_errors(const Member& member) {
  return member.model->loop.dynamics || member.model->errors.size() > 1;
}

/// The best come first. The worst, which an average trims away, would make paths too wide.
std::vector<const Member*> members_with_errors(const Average& average) {
  std::vector<const Member*> members;
  for (const Member& member : average.members()) {
    if (has_errors(member)) members.push_back(&member);
  }
  require(!members.empty(), "the model has no errors to draw from; fit it again, on more rows");
  members.resize(std::max<size_t>(1, std::lround(real(members.size()) * 0.6)));
  return members;
}

std::span<const double> drivers_at(ConstView drivers, Index step) {
  return drivers.rows > 0 && drivers.cols > 0 ? drivers.row(std::min(step, drivers.rows - 1))
                                              : std::span<const double>();
}

/// False if it ran away. The path then holds its last sound row from there on.
bool run_path(const Member& member, ConstView drivers, double gain, Random& random, View path) {
  const Model& model = *member.model;
  State state = member.state;
  // A filter knows how unsure its start is, and which errors are only the instrument's.
  const Dynamics* const dynamics = model.loop.dynamics.get();
  if (dynamics != nullptr) state.scatter(random, gain);
  Vector errors(model.errors.outputs());
  std::optional<Runaway> runaway;
  // Errors are drawn in runs, to keep what one says of the next. Smoothing leaves none of that, and
  // would add up any that it had by chance.
  const double run = model.loop.stages.follows() || model.window ? 1 : 30;
  Index drawn = 0;
  for (Index t = 0; t < path.rows; ++t) {
    if (t % 256 == 255) checkpoint();
    const Index step = t % model.errors.steps();
    if (dynamics == nullptr && step == 0 &&
        (++drawn == model.errors.size() || t == 0 || random.uniform() * run < 1))
      drawn = random.below(model.errors.size());
    const auto expected = state.expect(model.head(), drivers_at(drivers, t), step);
    for (Index o = 0; o < path.cols; ++o) {
      errors[o] = gain * (dynamics != nullptr ? std::sqrt(dynamics->slack[o]) * random.normal()
                                              : model.errors.error(drawn, step, o, expected[o]));
    }
    auto row = state.miss_by(errors);
    if (dynamics != nullptr) {
      for (Index o = 0; o < path.cols; ++o)
        errors[o] = std::sqrt(dynamics->noise[o]) * random.normal();
      row = state.measure_with(errors);
    }
    if (!runaway) {
      runaway = model.loop.stages.follows() || model.options.confine || model.window ? blow_up
                                                                                     : Runaway();
      runaway->reach += std::min(state.excursion(), blow_up.reach);
    }
    if (runaway->is_at(state.excursion(), t)) {
      for (Index rest = t; rest < path.rows; ++rest)
        std::ranges::copy(
            t > 0 ? path.row(t - 1) : std::span<const double>(model.loop.outputs.centre),
            path.row(rest).begin());
      return false;
    }
    std::ranges::copy(row, path.row(t).begin());
  }
  return true;
}

/// Paths from where the average stands, and what turns them into those of one step and output.
class Spread {
 public:
  Spread(const Average& average, const Calibration& calibration, const PathsWanted& wanted,
         Index most_steps)
      : average_(average),
        calibration_(calibration),
        forecast_(wanted.forecast),
        unseen_(average.first().loop.dynamics ? Vector(forecast_.cols)
                                              : average.members().front().state.unseen()),
        steps_(std::min(wanted.forecast.rows +
                            std::min(static_cast<Index>(std::ranges::max(unseen_)), most_steps_run),
                        most_steps)),
        paths_(wanted.count, steps_ * forecast_.cols),
        own_(steps_, forecast_.cols) {
    const auto members = members_with_errors(average);
    parallel_for((wanted.count + paths_per_task - 1) / paths_per_task, [&](Index task) {
      for (Index p = task * paths_per_task; p < std::min(wanted.count, (task + 1) * paths_per_task);
           ++p) {
        Random random(wanted.seed, Purpose::sample_paths, p);
        const double gain = calibration.gain * std::exp(calibration.scatter * random.normal());
        const View path{paths_.row(p).data(), steps_, forecast_.cols};
        for (int attempt = 0; attempt < 4; ++attempt) {
          if (run_path(*members[p % members.size()], wanted.drivers, gain, random, path)) break;
        }
      }
    });
    Average ahead = average;
    for (Index t = 0; t < steps_; ++t)
      std::ranges::copy(ahead.predict(drivers_at(wanted.drivers, t)), own_.row(t).begin());
    for (Index c = 0; c < forecast_.cols; ++c)
      first_spreads_.push_back(Moments(column_of(paths_, c)).deviation());
  }

  /// After a gap, a step is as uncertain as a later one would be without it. So it takes that one's
  /// paths, moved to the forecast by as much as they still depend on where they began.
  Vector at(Index step, Index output) const {
    const Model& model = average_.first();
    const double ahead = real(step) + unseen_[output];
    const auto t = static_cast<Index>(std::min(ahead, real(steps_ - 1)));
    Vector values = column_of(paths_, t * forecast_.cols + output);
    const Moments moments(values);
    const bool follows = model.loop.stages.follows() || model.window;
    const double freedom = follows ? 1
                                   : 1 - saturation(moments.deviation(), first_spreads_[output],
                                                    model.loop.outputs.spread[output]);
    // A filter has measured the noise, which is most of a first step's spread.
    const double unmeasured =
        model.loop.dynamics && moments.deviation() > 0
            ? std::max(1 - std::pow(first_spreads_[output] / moments.deviation(), 2), 0.0)
            : 1;
    const double stretch = std::pow(calibration_.stretch_at(ahead), freedom * unmeasured) *
                           (follows ? std::sqrt((ahead + 1) / real(t + 1)) : 1);
    const double from = own_(t, output), to = forecast_(step, output);
    const double move = std::isfinite(from) ? freedom * (to - from) : 0;
    const double growth =
        from > 0 && to > 0
            ? std::pow(to / from, 1 - model.options.power + model.errors.exponent(output))
            : 1;
    Vector sorted = values;
    const double middle = quantile_in_place(sorted, 0.5);
    const double floor = average_.members().front().state.floor(output);
    // Errors drawn beside other forecasts smear a pile of exact zeros, which is put back.
    const double lowest = std::min(floor, to),
                 smear =
                     middle + move < lowest + moments.deviation() / 2 ? moments.deviation() / 4 : 0;
    for (double& value : values) {
      value = middle + move + stretch * growth * (value - middle);
      if (value < lowest + smear) value = lowest;
    }
    return values;
  }

 private:
  static constexpr Index paths_per_task = 50;

  const Average& average_;
  const Calibration& calibration_;
  ConstView forecast_;
  Vector unseen_;
  Index steps_;
  Matrix paths_;
  Matrix own_;
  Vector first_spreads_;
};

}  // namespace

bool can_sample(const Average& average) {
  return std::ranges::any_of(average.members(), has_errors);
}

double saturation(double spread, double first_spread, double deviation) {
  return std::min(1.0, std::pow(spread / std::max(deviation, 5 * first_spread), 2));
}

Index affordable_paths(const Average& average, Index steps, double seconds, Index fewest,
                       Index most) {
  // A rough cost, and not a clock, so that results repeat.
  const Network::Sizes sizes = average.first().loop.network->sizes();
  const double step_seconds =
      2e-7 + 3e-10 * real(sizes.products + sizes.features * (4 + sizes.inputs));
  return static_cast<Index>(
      std::clamp(seconds / (step_seconds * real(steps + 1)), real(fewest), real(most)));
}

Matrix sample_paths(const Average& average, const Calibration& calibration,
                    const PathsWanted& wanted) {
  const ConstView forecast = wanted.forecast;
  Matrix paths(wanted.count, forecast.rows * forecast.cols);
  if (paths.size() == 0) return paths;
  const Spread spread(average, calibration, wanted, limits::steps);
  for (Index t = 0; t < forecast.rows; ++t) {
    checkpoint();
    for (Index c = 0; c < forecast.cols; ++c)
      copy(as_column(spread.at(t, c)), paths.view().slice_cols(t * forecast.cols + c, 1));
  }
  return paths;
}

Interval interval_of_paths(const Average& average, const Calibration& calibration,
                           ConstView forecast, ConstView drivers, double level) {
  Interval interval{Matrix(forecast), Matrix(forecast)};
  if (forecast.rows == 0) return interval;
  const Index count =
      affordable_paths(average, std::min(forecast.rows, most_steps_run), 0.05, 200, 2000);
  const Spread spread(average, calibration, {forecast, drivers, count}, most_steps_run);
  for (Index t = 0; t < forecast.rows; ++t) {
    checkpoint();
    for (Index c = 0; c < forecast.cols; ++c) {
      Vector values = spread.at(t, c);
      const double point = forecast(t, c);
      const double rank =
          real(std::ranges::count_if(values, [&](double v) { return v < point; })) / real(count);
      const double below = std::clamp((1 - level) / 2, rank - level, rank);
      interval.lower(t, c) = std::min(quantile_in_place(values, below), point);
      interval.upper(t, c) = std::max(quantile_in_place(values, below + level), point);
    }
  }
  return interval;
}

}  // namespace millpond::forecasting
