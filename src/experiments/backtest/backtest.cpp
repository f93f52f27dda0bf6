#include "millpond/experiments/backtest.hpp"

#include <algorithm>
#include <ranges>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "experiments/backtest/errors.hpp"
#include "millpond/parts/measures.hpp"
#include "millpond/parts/seasons.hpp"
#include "millpond/tasks/baselines.hpp"
#include "tasks/forecasting/paths.hpp"
#include "tasks/forecasting/stages/outliers.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond {
namespace {

/// The series of a backtest, and where it is forecast from.
struct Course {
  std::vector<ConstView> series;
  const Backtest& backtest;
  Matrix drivers;  // with their gaps held
  Index refits;

  std::vector<ConstView> before(Index origin) const {
    std::vector<ConstView> known = series;
    known.back().rows = backtest.origins[origin];
    return known;
  }
  ConstView drivers_after(Index origin) const {
    return drivers.slice_rows(backtest.origins[origin], backtest.truths[origin].rows());
  }

  /// Walks the model forward, and shows `visit` its stream at each origin, from several threads.
  void walk(const Forecaster& model,
            const std::function<void(Index, const ForecastStream&)>& visit) const {
    const std::vector<Index>& origins = backtest.origins;
    for (Index refit = 0; refit < refits; ++refit) {
      const Index first = refit * std::ssize(origins) / refits;
      const Index end = (refit + 1) * std::ssize(origins) / refits;
      std::vector streams{Forecaster(model).fit(before(first)).stream()};
      for (Index i = first + 1; i < end; ++i) {
        streams.emplace_back(streams.back())
            .observe(series.back().slice_rows(origins[i - 1], origins[i] - origins[i - 1]));
      }
      parallel_for(end - first, [&](Index i) { visit(first + i, streams[i]); });
    }
  }

  /// Infinite from where it blows up.
  Matrix forecast(Index origin, const ForecastStream& stream) const {
    const ConstView known = drivers_after(origin);
    try {
      return stream.forecast(known.rows, known.cols > 0 ? std::optional(known) : std::nullopt);
    } catch (const Diverged& error) {
      Matrix rows(known.rows, error.partial().cols(), infinity);
      copy(error.partial(), rows.slice_rows(0, error.step()));
      return rows;
    }
  }

  Matrix paths(Index origin, const ForecastStream& stream, ConstView forecast) const {
    constexpr Index most_values = 4000;
    constexpr double seconds = 0.02;
    const forecasting::Average& average = stream.average();
    if (!forecasting::can_sample(average)) return {};
    Index steps = 0;
    while (steps < std::min(forecast.rows, 1 + most_values / forecast.cols) &&
           all_finite(forecast.row(steps)))
      ++steps;
    const Index count = forecasting::affordable_paths(average, steps * std::ssize(backtest.origins),
                                                      seconds, 12, 40);
    return forecasting::sample_paths(
        average, backtest.calibration,
        {forecast.slice_rows(0, steps), drivers_after(origin), count, origin});
  }
};

std::vector<Backtest::Outlier> differences(ConstView given, ConstView cleaned) {
  std::vector<Backtest::Outlier> outliers;
  for (Index t = 0; t < given.rows; ++t) {
    for (Index c = 0; c < given.cols; ++c) {
      if (std::isnan(cleaned(t, c)) && !std::isnan(given(t, c)))
        outliers.push_back({t, c, given(t, c)});
    }
  }
  return outliers;
}

void measure_valid_steps(Backtest& result) {
  for (size_t i = 0; i < result.origins.size(); ++i) {
    ValidSteps valid;
    for (Index t = 0; t < result.truths[i].rows(); ++t)
      valid.add({result.forecasts[i].row(t), result.truths[i].row(t), result.deviations});
    result.valid_steps += real(valid.count) / real(result.origins.size());
    result.outlasted += valid.holds() ? 1 / real(result.origins.size()) : 0;
  }
}

}  // namespace

void list_fields(BacktestOptions& options, Fields& fields) {
  fields("horizon", options.horizon, Range::count(1, limits::steps));
  fields.optional("rows", options.rows, Range::count(1, limits::steps));
  fields("origins", options.origins, Range::count(1, limits::steps));
  fields("refits", options.refits, Range::count(1, limits::steps));
  fields.optional("period", options.period, Range{1, 1e6});
  fields("baselines", options.baselines);
}

const Backtest::Method& Backtest::best() const { return best_of(methods); }

const Backtest::Method& best_of(const std::vector<Backtest::Method>& methods) {
  using Method = Backtest::Method;
  auto rivals = methods | std::views::drop(1) | std::views::filter([](const Method& method) {
                  return method.standing != Method::Standing::behind;
                });
  return rivals.empty() ? methods.front()
                        : *std::ranges::min_element(rivals, {}, &Method::scaled_error);
}

Backtest backtest(const Forecaster& model, std::span<const ConstView> series,
                  const BacktestOptions& options) {
  checked(options);
  forecasting::require_trainable(model.options(), series);
  const forecasting::Roles roles(model.options(), series.back().cols);
  const Matrix cleaned = forecasting::without_outliers(series, model.options()).back();
  const auto observed = forecasting::observed_rows(cleaned, roles);
  const Index end = observed.end;
  const Index rows = options.rows.value_or(
      std::min(std::max(observed.count() / 3, 2 * options.horizon), observed.count() / 2));
  require(options.horizon <= rows && rows <= observed.count() - 2, "a backtest of horizon ",
          options.horizon, " on the last ", rows, " rows does not fit in a series of ",
          observed.count());
  const Matrix outputs = some_columns(cleaned.slice_rows(0, end), roles.outputs);

  Backtest result;
  result.outliers = differences(series.back(), cleaned);
  result.period = options.period ? *options.period : find_periods(outputs).cycle();
  result.deviations = Scaling::of(column_moments(outputs)).spread;
  result.calibration = model.calibration().value_or(Calibration());
  result.follows = std::ranges::any_of(model.members(), [](const Forecaster& member) {
    return member.baseline().empty() &&
           (member.options().trend != Trend::none || member.options().period.any() ||
            member.settings()["kind"].text() == "window");
  });
  result.filters = model.options().filter;
  const Index origin_rows = rows - options.horizon / 2;
  const Index count = std::min(options.origins, origin_rows);
  for (Index i = 0; i < count; ++i) {
    const Index origin = result.origins.emplace_back(end - rows + i * origin_rows / count);
    result.truths.emplace_back(outputs.slice_rows(origin, std::min(options.horizon, end - origin)));
  }

  Course course{{series.begin(), series.end()},
                result,
                some_columns(series.back(), roles.drivers),
                std::min(options.refits, count)};
  hold_gaps(course.drivers);
  result.forecasts.resize(count);
  result.paths.resize(count);
  course.walk(model, [&](Index origin, const ForecastStream& stream) {
    result.forecasts[origin] = course.forecast(origin, stream);
    result.paths[origin] = course.paths(origin, stream, result.forecasts[origin]);
  });
  measure_valid_steps(result);
  const MethodErrors of_model("model", result.forecasts, result);
  result.methods = {of_model.summary};
  if (!options.baselines) return result;

  const auto plain =
      baselines(cleaned.slice_rows(0, result.origins.front()), model.options(), result.period);
  result.methods.resize(1 + plain.size());
  parallel_for(std::ssize(plain), [&](Index b) {
    std::vector<Matrix> forecasts(count);
    const auto forecast = [&](Index origin, const ForecastStream& stream) {
      forecasts[origin] = course.forecast(origin, stream);
    };
    try {
      course.walk(plain[b], forecast);
    } catch (const NumericalFailure&) {  // no row is whole, which only a filter can learn from
      Matrix held(course.series.back());
      hold_gaps(held);
      Course{{held}, result, course.drivers, course.refits}.walk(plain[b], forecast);
    }
    const MethodErrors errors(plain[b].baseline(), forecasts, result);
    result.methods[1 + b] = errors.summary;
    result.methods[1 + b].standing = standing(errors, of_model);
  });
  return result;
}

}  // namespace millpond
