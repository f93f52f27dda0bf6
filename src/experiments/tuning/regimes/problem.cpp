#include "base/fields.hpp"
#include "experiments/tuning/regimes/regime.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond::tuning {
namespace {

Forecaster base_model(std::span<const ConstView> series, const TuneOptions& options) {
  const Value shaping = entries_among(
      options.settings, {"drivers", "inferred", "fill_gaps", "warmup", "period", "direct_steps"});
  Value fixed = options.reservoir ? Value() : Value{{"seed", options.seed}};
  for (const auto& [name, wish] : shaping.map()) {
    if (const Value* only = only_choice(wish)) fixed.set(name, *only);
  }
  const Forecaster base =
      Forecaster(*starting_reservoir(options), {.seed = options.seed}).with(fixed);
  forecasting::require_trainable(base.options(), series);
  return base;
}

std::vector<ConstView> latest_rows(std::span<const ConstView> series) {
  constexpr Index most_rows = 30'000;
  std::vector<ConstView> latest;
  for (const ConstView& view : series) {
    const Index kept = std::min(view.rows, most_rows);
    latest.push_back(view.slice_rows(view.rows - kept, kept));
  }
  return latest;
}

}  // namespace

Problem::Problem(std::span<const ConstView> all, const TuneOptions& given)
    : options(checked(given)),
      base(base_model(all, options)),
      searched(latest_rows(all)),
      rows(forecasting::total_rows(searched)),
      profile(searched, base, Budget(options.seconds)),
      units(options.units.value_or(base.reservoir()->units())) {}

ForecasterOptions Problem::shape() const {
  ForecasterOptions shape = base.options();
  shape.period = std::max(shape.period, profile.periods.front());
  return shape;
}

forecasting::Plan Problem::plan_for_valid_time() const {
  forecasting::Plan plan = forecasting::plan_for_valid_time(shape(), searched);
  plan.stable_steps =
      std::max(plan.stable_steps, std::min<Index>(options.horizon.value_or(0), 5000));
  return plan;
}

forecasting::Plan Problem::plan_for_error() const {
  const Index usual = std::clamp<Index>(searched.back().rows / 10, 1,
                                        std::max<Index>(std::lround(shape().period), 12));
  return forecasting::plan_for_error(shape(), searched, options.horizon.value_or(usual));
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
  return options.reservoir ? 0 : options.units.value_or(limits::units);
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
  Value::List periods(profile.periods.begin(), profile.periods.end());
  if (profile.periods.back() > 1) periods.emplace_back(1);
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
