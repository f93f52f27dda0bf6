#include "base/encoding.hpp"
#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "experiments/panel/candidates.hpp"
#include "experiments/panel/verdict.hpp"

namespace millpond {
namespace {

using panel::Case;
using panel::Track;

/// The series that everything is learned from. They are drawn by their values alone.
std::vector<Index> sample_of(const Panel& given, Index outputs) {
  constexpr Index most_tracks = 4000;
  std::vector<std::tuple<std::uint32_t, Index, Index>> keys(given.size());
  parallel_for(given.size(), [&](Index i) {
    const ConstView rows = given.rows(i);
    keys[i] = {
        crc32({reinterpret_cast<const char*>(rows.data), rows.rows * rows.cols * sizeof(double)}),
        given.first_step(i), i};
  });
  std::ranges::sort(keys);
  keys.resize(std::min(given.size(), std::max<Index>(most_tracks / outputs, 1)));
  std::vector<Index> sample;
  for (const auto& key : keys) sample.push_back(std::get<2>(key));
  return sample;
}

}  // namespace

void list_fields(PanelOptions& options, Fields& fields) {
  fields.optional("horizon", options.horizon, Range::count(1, 100'000));
  fields("drivers", options.drivers, Range::at_least(0));
  fields("units", options.units, Range::count(1, limits::units));
  fields("seed", options.seed);
  fields.optional("period", options.period);
  fields("expected_periods", options.expected_periods, Range::above(0));
}

struct PanelSearch::Setup {
  Setup(std::shared_ptr<const Panel> all, const PanelOptions& given);

  std::shared_ptr<const Panel> data;
  PanelOptions options;
  panel::Common common;
  Index outputs = std::ssize(common.roles().outputs);
  std::vector<Index> sample = sample_of(*data, outputs);
  Index horizon = 1;
  /// The sample's tracks, whole and before any rows that are held out.
  std::vector<Track> whole, early;
  std::vector<Case> cases;
  std::vector<panel::Method> methods;

 private:
  std::vector<Track> tracks(const std::function<Index(Index)>& rows_of) const;
  Index origin(Index series, Index back) const;
  void hold_out(Index typical_rows);
  std::optional<Case> case_at(Index track, Index origin, bool is_in_second_half) const;
};

PanelSearch::Setup::Setup(std::shared_ptr<const Panel> all, const PanelOptions& given)
    : data(std::move(all)), options(checked(given)), common(data->channels(), options.drivers) {
  const auto all_rows = [&](Index series) { return data->rows(series).rows; };
  whole = tracks(all_rows);
  Vector lengths;
  for (const Track& track : whole) lengths.push_back(real(track.values.size()));
  const auto typical_rows = static_cast<Index>(quantile_in_place(lengths, 0.6));
  common = {data->channels(), options.drivers,
            options.period ? *options.period
                           : panel::shared_periods(whole, typical_rows, options.expected_periods)};
  common.learn_from(tracks(all_rows));
  whole = tracks(all_rows);
  horizon = options.horizon.value_or(std::clamp<Index>(
      typical_rows / 10, 1, std::max<Index>(std::lround(common.periods().shortest()), 12)));
  hold_out(typical_rows);
  methods = panel::candidates(options, common.periods(), horizon, typical_rows);
}

std::vector<Track> PanelSearch::Setup::tracks(const std::function<Index(Index)>& rows_of) const {
  std::vector<Track> made(sample.size() * outputs);
  parallel_for(std::ssize(made), [&](Index i) {
    made[i] = common.track(*data, sample[i / outputs], i % outputs, rows_of(sample[i / outputs]));
  });
  return made;
}

/// Half a horizon apart, counting back from the last; but at least half of a series comes first.
Index PanelSearch::Setup::origin(Index series, Index back) const {
  const ConstView rows = data->rows(series);
  const auto observed = observed_rows(rows, common.roles());
  return std::max(observed.end - horizon - back * ((horizon + 1) / 2),
                  observed.end - observed.count() / 2);
}

void PanelSearch::Setup::hold_out(Index typical_rows) {
  const Index wanted = std::clamp<Index>(150'000 / std::max<Index>(typical_rows, 1), 200, 1000);
  const Index tested = std::min(std::ssize(whole), wanted);
  const Index origins = std::clamp<Index>(200 / tested, 1, 6);
  early = tracks([&](Index series) { return origin(series, origins - 1); });
  std::vector<std::optional<Case>> made(tested * origins);
  parallel_for(std::ssize(made), [&](Index i) {
    const Index track = i / origins, back = i % origins, series = sample[track / outputs];
    if (back > 0 && origin(series, back) == origin(series, back - 1)) return;
    made[i] = case_at(track, origin(series, back),
                      sample.size() > 1 ? track / outputs % 2 == 1 : 2 * back >= origins);
  });
  for (auto& one : made) {
    if (one) cases.push_back(*std::move(one));
  }
}

/// Empty if there is nothing to forecast, or to measure errors against.
std::optional<Case> PanelSearch::Setup::case_at(Index track, Index origin,
                                                bool is_in_second_half) const {
  const Index series = sample[track / outputs];
  Case one{series, is_in_second_half, common.track(*data, series, track % outputs, origin),
           Vector(horizon, not_a_number), Vector(horizon)};
  const ConstView rows =
      data->rows(series).slice_rows(origin, std::min(horizon, data->rows(series).rows - origin));
  const Matrix drivers = some_columns(rows, common.roles().drivers);
  for (Index t = 0; t < rows.rows; ++t) {
    one.effects[t] = one.before.effect_of(drivers.row(t));
    const double value = rows(t, common.roles().outputs[track % outputs]) - one.effects[t];
    if (std::isfinite(value)) one.truth[t] = value;
  }
  return one.before.change > 0 && Moments(one.truth).count() > 0 ? std::optional(std::move(one))
                                                                 : std::nullopt;
}

PanelSearch::PanelSearch(std::shared_ptr<const Panel> panel, const PanelOptions& options) {
  require(panel->size() > 0, "the panel has no series");
  setup_ = std::make_shared<const Setup>(std::move(panel), options);
}

Index PanelSearch::methods() const { return std::ssize(setup_->methods); }

Matrix PanelSearch::evaluate(Index method) const {
  Range::count(0, methods() - 1).check("method", method);
  panel::Method tried = setup_->methods[method];
  tried.fit(setup_->early);
  Matrix forecasts(std::ssize(setup_->cases), setup_->horizon, not_a_number);
  parallel_for(forecasts.rows(), [&](Index i) {
    std::ranges::copy(tried.forecast(setup_->cases[i].before, setup_->horizon),
                      forecasts.row(i).begin());
  });
  return forecasts;
}

PanelTuning PanelSearch::finish(std::vector<Matrix> forecasts) const {
  const Setup& setup = *setup_;
  ProgressCounter counter(setup.options.progress, std::ssize(forecasts), methods());
  for (; std::ssize(forecasts) < methods(); counter.count_one())
    forecasts.push_back(evaluate(std::ssize(forecasts)));
  std::vector<Case> cases = setup.cases;
  for (const Matrix& rows : forecasts | std::views::take(methods())) {
    require_shape("a method's forecasts", rows, std::ssize(cases), setup.horizon);
    for (Index i = 0; i < rows.rows(); ++i)
      cases[i].forecasts.push_back(all_finite(rows.row(i)) ? Vector(std::from_range, rows.row(i))
                                                           : Vector());
  }
  const auto choosers = [&](std::optional<bool> half) {
    std::vector<const Case*> some;
    for (const Case& one : cases) {
      if (!one.before.is_intermittent &&
          one.is_in_second_half == half.value_or(one.is_in_second_half))
        some.push_back(&one);
    }
    return some;
  };
  const auto weights_from = [&](std::optional<bool> half) {
    return setup.options.only ? single_weight(choosers(half), methods(), panel::baseline_count)
                              : blend_weights(choosers(half), methods());
  };
  const Vector weights = weights_from({});
  panel::Verdict verdict =
      judge(cases, setup.methods, {weights_from(true), weights_from(false)}, setup.horizon);

  panel::Model model{setup.common, {}, {}, std::move(verdict.widths)};
  std::vector<PanelTuning::Method> listed;
  for (Index m = 0; m < methods(); ++m) {
    listed.push_back({setup.methods[m].name, mean_error(choosers({}), m), weights[m]});
    if (weights[m] == 0 && !setup.methods[m].gives_rates) continue;
    model.methods.emplace_back(setup.methods[m]).fit(setup.whole);
    model.weights.push_back(weights[m]);
  }
  return {{std::make_shared<const panel::Model>(std::move(model)), setup.data},
          setup.horizon,
          setup.common.periods(),
          std::move(listed),
          std::move(verdict.backtest)};
}

}  // namespace millpond
