#include "experiments/panel/candidates.hpp"

#include <map>

#include "base/parallel.hpp"
#include "millpond/parts/esn.hpp"

namespace millpond::panel {
namespace {

Method smoothing(std::string_view trend, double power, const Periods& periods) {
  const Forecaster model =
      Forecaster(
          Esn({.units = 1, .spectral_radius = 0}),
          {.ridge = 1e300, .warmup = 0, .intercept = false, .period = periods, .fill_gaps = true})
          .with({{"trend", trend}});
  return {concat(trend, periods.any() ? concat(", season ", periods.to_value().describe()) : "",
                 power == 0 ? ", logarithms" : ""),
          {model.reservoir(), model.options()},
          false,
          power == 1 && !periods.any() && (trend == "level" || trend == "none"),
          power == 0};
}

void add_smoothings(std::vector<Method>& methods, const Periods& periods) {
  methods.push_back(smoothing("none", 1, {}));
  // With several seasons there are many rows to a day, and a slope would be mostly noise.
  const bool is_fine = periods.lengths().size() > 1 && periods.shortest() >= 24;
  for (const std::string_view trend : {"level", "drift", "damped", "linear"}) {
    for (const double power : {1, 0}) {
      if (is_fine && (trend != "level" || power == 0)) continue;
      methods.push_back(smoothing(trend, power, {}));
      if (periods.any()) methods.push_back(smoothing(trend, power, periods));
    }
  }
  if (periods.any()) methods.push_back(smoothing("none", 1, periods));
}

void add_windows(std::vector<Method>& methods, const PanelOptions& options, const Periods& periods,
                 Index horizon, Index typical_rows) {
  const auto whole = [](double period) {
    return period == std::round(period) ? std::lround(period) : 1;
  };
  const Index day = whole(periods.shortest()), cycle = whole(periods.cycle());
  const Index rows =
      std::max(std::min(cycle > 100 ? 3 * cycle : std::max<Index>({4 * cycle, 2 * horizon, 12}),
                        std::max<Index>(typical_rows * 3 / 4, 12)),
               2 * cycle);
  const bool is_long = rows > 100;
  const auto add = [&](Index length, Index season, double power) {
    const Window window({.rows = std::max(length, 2 * season),
                         .units = is_long ? std::min<Index>(options.units, 300) : options.units,
                         .season = season,
                         .experts = is_long ? 12 : 3,
                         .seed = derive_seed(options.seed, Purpose::member, std::ssize(methods))});
    const ForecasterOptions plain{.warmup = 0,
                                  .standardise = false,
                                  .direct_steps = std::min<Index>(horizon, 2000),
                                  .robust = false,
                                  .scale_each = false,
                                  .fill_gaps = true};
    methods.push_back(
        {concat("pooled window of ", window.options().rows,
                season > 1 ? concat(", season ", season) : "", power == 0 ? ", logarithms" : ""),
         {window.with({}), plain},
         true,
         false,
         power == 0});
  };
  add(rows, day, 0);
  add(rows * 3 / 4, day, is_long ? 0 : 1);
  if (cycle != day) add(rows, cycle, 0);
}

Method of_reservoir(std::string name, const Forecaster& model, bool is_pooled) {
  const Forecaster one =
      model.with({{"drivers", Value::List()}, {"fill_gaps", true}, {"scale_each", is_pooled}});
  return {std::move(name), {one.reservoir(), one.options()}, is_pooled};
}

}  // namespace

Periods shared_periods(std::span<const Track> tracks, Index typical_rows,
                       std::span<const double> expected) {
  tracks = tracks.first(std::min<size_t>(tracks.size(), 60));
  std::vector<Periods> found(tracks.size());
  parallel_for(std::ssize(tracks), [&](Index i) {
    if (!tracks[i].values.empty()) found[i] = find_periods(as_column(tracks[i].values), expected);
  });
  std::map<double, Index> votes;
  for (const Periods& periods : found) {
    for (const double period : periods.lengths())
      ++votes[std::abs(period - 52.18) < 0.4  ? 365.25 / 7
              : std::abs(period - 365.25) < 4 ? 365.25
                                              : period];
  }
  Vector lengths;
  for (const auto& [period, count] : votes) {
    const bool is_likely = is_calendar_period(period) || std::ranges::contains(expected, period);
    if (real(count) >= (is_likely ? 0.15 : 0.4) * real(tracks.size()) &&
        2 * period + 2 <= real(typical_rows))
      lengths.push_back(period);
  }
  return Periods(lengths);
}

std::vector<Method> candidates(const PanelOptions& options, const Periods& periods, Index horizon,
                               Index typical_rows) {
  std::vector methods{smoothing("last", 1, {}), smoothing("last", 1, std::round(periods.cycle()))};
  methods[0].name = "naive";
  methods[1].name = "seasonal naive";
  if (options.only) {
    require(options.only->options().inferred.empty(), "a panel takes no inferred columns");
    methods.push_back(of_reservoir("fitted to each series", *options.only, false));
    methods.push_back(of_reservoir("pooled", *options.only, true));
    return methods;
  }
  add_smoothings(methods, periods);
  add_windows(methods, options, periods, horizon, typical_rows);
  if (typical_rows >= 200 && !periods.any()) {
    const Esn esn({.units = std::min<Index>(options.units, 200),
                   .spectral_radius = 0.85,
                   .seed = options.seed});
    methods.push_back(of_reservoir(
        "pooled ESN", Forecaster(esn, {.include_inputs = true, .confine = true, .robust = false}),
        true));
  }
  return methods;
}

}  // namespace millpond::panel
