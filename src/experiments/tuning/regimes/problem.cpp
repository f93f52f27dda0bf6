#include "base/fields.hpp"
#include "experiments/tuning/regimes/regime.hpp"
#include "millpond/parts/window.hpp"
#include "tasks/forecasting/scale_choice.hpp"
#include "tasks/forecasting/stages/outliers.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond::tuning {
namespace {

Forecaster base_model(std::span<const ConstView> series, const TuneOptions& options) {
  const Value shaping =
      entries_among(options.settings, {"drivers", "inferred", "fill_gaps", "warmup", "period",
                                       "direct_steps", "robust", "scale_each"});
  Value fixed = options.reservoir ? Value() : Value{{"seed", options.seed}};
  for (const auto& [name, wish] : shaping.map()) {
    if (const Value* only = only_choice(wish)) fixed.set(name, *only);
  }
  Forecaster base = Forecaster(*starting_reservoir(options), {.seed = options.seed}).with(fixed);
  forecasting::require_trainable(base.options(), series);
  if (series.size() == 1) return base;
  return base.with({{"scale_each", forecasting::needs_own_scales(base.options(), series)}});
}

std::vector<Matrix> latest_rows(std::span<const ConstView> series,
                                const ForecasterOptions& options) {
  constexpr Index most_rows = 30'000;
  std::vector<ConstView> latest;
  for (const ConstView& view : series) {
    const Index kept = std::min(view.rows, most_rows);
    latest.push_back(view.slice_rows(view.rows - kept, kept));
  }
  std::vector<Matrix> cleaned = forecasting::without_outliers(latest, options);
  const Index end =
      observed_rows(cleaned.back(), forecasting::Roles(options, series.back().cols)).end;
  cleaned.back() = Matrix(cleaned.back().slice_rows(0, end));
  return cleaned;
}

/// None if the series is too short to spare any.
Index rows_to_keep_back(ConstView last, const ForecasterOptions& shape,
                        std::optional<Index> horizon) {
  const Index rows = observed_rows(last, forecasting::Roles(shape, last.cols)).count();
  const Index usual =
      std::max(std::min<Index>(rows * 14 / 100, 100), std::min<Index>(rows / 10, 1500));
  const Index needed = std::max(static_cast<Index>(std::ceil(2 * shape.period.longest())),
                                forecasting::warmup_for(shape, last.rows) + shape.direct_steps + 8);
  const Index kept =
      std::min(std::max(usual, std::min(horizon.value_or(0), rows / 6)), (last.rows - needed) / 3);
  return kept >= 2 ? kept : 0;
}

}  // namespace

Problem::Problem(std::span<const ConstView> all, const TuneOptions& given)
    : options(checked(given)),
      series(all.begin(), all.end()),
      base(base_model(all, options)),
      cleaned(latest_rows(all, base.options())),
      known(cleaned.begin(), cleaned.end()),
      profile(known, all, base, options.expected_periods, Budget(options.seconds)),
      unseen_rows(rows_to_keep_back(known.back(), shape(), options.horizon)),
      searched(known),
      rows(forecasting::total_rows(known)),
      units(options.units.value_or(base.reservoir()->units())) {
  searched.back().rows -= unseen_rows;
  require(
      options.goal != Goal::climate || (base.options().drivers.empty() && known.back().rows >= 256),
      "the goal \"climate\" needs at least 256 rows, and no drivers");
}

double score_of(const forecasting::Outcome& outcome, const forecasting::Plan& plan) {
  return plan.horizon ? -std::log(epsilon - outcome.merit) : std::log(outcome.merit + epsilon);
}

ForecasterOptions Problem::shape() const {
  ForecasterOptions shape = base.options();
  if (profile.periods.front().longest() > shape.period.longest())
    shape.period = profile.periods.front();
  return shape;
}

forecasting::Plan Problem::plan_for_valid_time() const {
  forecasting::Plan plan = forecasting::plan_for_valid_time(base.options(), searched);
  plan.stable_steps =
      std::max(plan.stable_steps, std::min<Index>(options.horizon.value_or(0), 5000));
  return plan;
}

forecasting::Plan Problem::plan_for_error() const {
  const Index usual = std::clamp<Index>(
      known.back().rows / 10, 1, std::max<Index>(std::lround(shape().period.shortest()), 12));
  forecasting::Plan plan =
      forecasting::plan_for_error(shape(), searched, options.horizon.value_or(usual), unseen_rows);
  plan.is_squared = profile.is_intermittent;
  return plan;
}

std::vector<Value> Problem::guesses_for(Duty duty, const Value& settings) const {
  const Value plain{{"noise", 0},
                    {"include_inputs", true},
                    {"include_squares", false},
                    {"trend", "none"},
                    {"period", 1},
                    {"power", 1},
                    {"direct_steps", 1},
                    {"units", 100}};
  std::vector<Value> list = base.reservoir()->first_guesses(duty, profile.inputs);
  for (Value& guess : list) guess = plain.with(guess).with(settings);
  return list;
}

Index Problem::units_for_an_average() const {
  return options.reservoir || options.goal == Goal::climate ? 0
                                                            : options.units.value_or(limits::units);
}

Index Problem::units_to_grow_to() const {
  const bool is_held =
      options.units || options.reservoir || options.trials || options.seconds ||
      !entries_among(options.settings, {"units", "ridge", "input_scaling"}).map().empty();
  return is_held ? 0 : std::min<Index>(rows / 3, 2400);
}

bool Problem::is_free() const {
  return !options.reservoir && std::ranges::all_of(options.settings.map(), [](const auto& wish) {
    return wish.first == "drivers" || wish.first == "inferred" || wish.first == "fill_gaps";
  });
}

// Over a given horizon, or around a season of the calendar, the best forecast is the mean.
bool Problem::wants_climate(const Forecaster& chosen) const {
  constexpr Index fewest_rows = 1000;
  if (options.goal == Goal::climate) return true;
  const double season = profile.periods.front().shortest();
  const bool has_calendar = season > 1 && (is_calendar_period(season) ||
                                           std::ranges::contains(options.expected_periods, season));
  const auto takes_it_off = [](const Forecaster& member) {
    const auto* window = dynamic_cast<const Window*>(member.reservoir().get());
    return member.options().period.any() || (window != nullptr && window->options().season > 1);
  };
  return options.goal == Goal::automatic && !options.horizon && base.options().drivers.empty() &&
         known.back().rows >= fewest_rows && profile.oscillates &&
         (profile.first_error < 0.3 || profile.needs_filter) &&
         !(has_calendar && takes_it_off(chosen.members().front()));
}

Value Problem::confinement() const {
  const bool is_free =
      base.options().drivers.empty() && options.settings.find("confine") == nullptr;
  return is_free ? Value{{"confine", true}} : Value();
}

SpaceBuilder Problem::begin_space(const forecasting::Plan& plan, double least_noise,
                                  double most_noise) const {
  SpaceBuilder builder(options.settings);
  const Index most = std::min(units, std::max<Index>(rows / 4, 20));
  if (!options.reservoir && plan.horizon && most > 10) {
    builder.offer({.name = "units", .low = 10, .high = real(most), .log = true, .whole = true});
  } else if (!options.reservoir) {
    builder.fix("units", units);
  }
  builder.offer_reservoir(*base.reservoir(), plan.horizon ? Aim::forecast_error : Aim::valid_time,
                          profile.inputs);
  builder.offer(
      {.name = "noise", .low = least_noise, .high = most_noise, .log = true, .zero_share = 0.4});
  builder.offer({.name = "include_inputs", .choices = {false, true}});
  builder.offer({.name = "include_squares", .choices = {false, true}});
  return builder;
}

void Problem::offer_stages(SpaceBuilder& builder, Value::List trends) const {
  builder.offer({.name = "trend", .choices = std::move(trends)});
  Value::List periods = list_of(profile.periods, &Periods::to_value).list();
  if (profile.periods.back().any()) periods.emplace_back(1);
  builder.offer({.name = "period", .choices = periods});
  builder.offer({.name = "power", .choices = {profile.powers.begin(), profile.powers.end()}});
  builder.fix("confine", base.options().drivers.empty());
}

Space Problem::finish_space(SpaceBuilder& builder, forecasting::Plan& plan) const {
  std::tie(plan.least_ridge, plan.most_ridge) =
      builder.take_ridge(plan.least_ridge, plan.most_ridge);
  return builder.finish(
      [&](const Value& settings) { require_within(*base.with(settings).reservoir(), units); });
}

}  // namespace millpond::tuning
