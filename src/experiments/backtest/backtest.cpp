#include "millpond/experiments/backtest.hpp"

#include <algorithm>
#include <array>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "experiments/backtest/baselines.hpp"
#include "millpond/parts/measures.hpp"
#include "millpond/parts/seasons.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond {
namespace {

constexpr std::array<std::string_view, 4> method_names{"model", "naive", "seasonal naive",
                                                       "autoregression"};

/// `future` is the rows to forecast, for their drivers.
Matrix forecast_from(const ForecastStream& stream, ConstView future,
                     const std::vector<Index>& known) {
  const Index steps = future.rows;
  Matrix drivers = some_columns(future, known);
  for (Index d = 0; d < drivers.cols(); ++d)
    copy(as_column(with_gaps_held(column_of(drivers, d))), drivers.view().slice_cols(d, 1));
  try {
    return stream.forecast(steps, known.empty() ? std::nullopt : std::optional<ConstView>(drivers));
  } catch (const Diverged& error) {
    Matrix rows(steps, error.partial().cols(), infinity);
    copy(error.partial(), rows.slice_rows(0, error.step()));
    return rows;
  }
}

/// Running means of one method's absolute errors.
class ErrorTally {
 public:
  ErrorTally(const Vector& deviations, Index horizon)
      : deviations_(deviations), by_column_(deviations.size()), by_step_(horizon) {}

  void add(std::span<const double> forecast, const Matrix& truth, Index column) {
    for (Index t = 0; t < truth.rows(); ++t) {
      if (std::isnan(truth(t, column))) continue;
      const double error =
          std::isfinite(forecast[t]) ? std::abs(forecast[t] - truth(t, column)) : infinity;
      by_column_[column].add(error);
      by_step_[t].add(error / deviations_[column]);
    }
  }

  Backtest::Method finish(std::string_view name) const {
    Backtest::Method method{std::string(name), {}, 0, {}};
    Mean scaled;
    for (size_t c = 0; c < by_column_.size(); ++c) {
      method.errors.push_back(by_column_[c].value());
      if (by_column_[c].count > 0) scaled.add(by_column_[c].value() / deviations_[c]);
    }
    for (const Mean& step : by_step_) method.by_step.push_back(step.value());
    method.scaled_error = scaled.value();
    return method;
  }

 private:
  struct Mean {  // unlike Moments, it carries an infinity through
    double sum = 0;
    double count = 0;
    void add(double value) {
      sum += value;
      ++count;
    }
    double value() const { return sum / count; }
  };

  const Vector& deviations_;
  std::vector<Mean> by_column_;
  std::vector<Mean> by_step_;
};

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
}

const Backtest::Method& Backtest::best() const {
  // A baseline must win by more than rounding.
  return *std::ranges::min_element(methods, {}, [&](const Method& m) {
    return m.scaled_error + (&m == methods.data() ? 0 : 1e-9);
  });
}

Backtest backtest(const Forecaster& model, std::span<const ConstView> series,
                  const BacktestOptions& options) {
  checked(options);
  forecasting::require_trainable(model.options(), series);
  const ConstView last = series.back();
  const Index rows =
      options.rows.value_or(std::min(std::max(last.rows / 3, 2 * options.horizon), last.rows / 2));
  require(options.horizon <= rows && rows <= last.rows - 2, "a backtest of horizon ",
          options.horizon, " on the last ", rows, " rows does not fit in a series of ", last.rows);
  const forecasting::Roles roles(model.options(), last.cols);
  const Matrix outputs = some_columns(last, roles.outputs);

  Backtest result;
  result.period = options.period ? *options.period : find_period(outputs);
  result.deviations = Scaling::of(column_moments(outputs)).spread;

  result.is_never_negative =
      std::ranges::none_of(Matrix(outputs), [](double value) { return value < 0; });
  const Index origin_rows = rows - options.horizon / 2;
  const Index count = std::min(options.origins, origin_rows);
  for (Index i = 0; i < count; ++i) {
    const Index origin = result.origins.emplace_back(last.rows - rows + i * origin_rows / count);
    result.truths.emplace_back(
        outputs.slice_rows(origin, std::min(options.horizon, last.rows - origin)));
  }
  result.forecasts.resize(count);

  std::vector<ErrorTally> tallies(method_names.size(),
                                  ErrorTally(result.deviations, options.horizon));
  const Index period = std::lround(result.period);
  const Index refits = std::min(options.refits, count);
  for (Index refit = 0; refit < refits; ++refit) {
    const Index first = refit * count / refits;
    const Index end = (refit + 1) * count / refits;
    std::vector<ConstView> known(series.begin(), series.end());
    known.back().rows = result.origins[first];
    std::vector streams{Forecaster(model).fit(known).stream()};
    for (Index i = first + 1; i < end; ++i) {
      const Index from = result.origins[i - 1];
      streams.emplace_back(streams.back()).observe(last.slice_rows(from, result.origins[i] - from));
    }
    parallel_for(end - first, [&](Index i) {
      const ConstView future =
          last.slice_rows(result.origins[first + i], result.truths[first + i].rows());
      result.forecasts[first + i] = forecast_from(streams[i], future, roles.drivers);
    });
    for (Index c = 0; c < outputs.cols(); ++c) {
      const Vector values = with_gaps_held(column_of(outputs, c));
      const Autoregression linear{std::span(values).first(result.origins[first]), period};
      for (Index i = first; i < end; ++i) {
        const auto history = std::span(values).first(result.origins[i]);
        const Matrix& truth = result.truths[i];
        tallies[0].add(column_of(result.forecasts[i], c), truth, c);
        tallies[1].add(seasonal_naive(history, 1, truth.rows()), truth, c);
        tallies[2].add(seasonal_naive(history, period, truth.rows()), truth, c);
        tallies[3].add(linear.forecast(history, truth.rows()), truth, c);
      }
    }
  }
  for (size_t m = 0; m < tallies.size(); ++m)
    result.methods.push_back(tallies[m].finish(method_names[m]));
  measure_valid_steps(result);
  return result;
}

}  // namespace millpond
