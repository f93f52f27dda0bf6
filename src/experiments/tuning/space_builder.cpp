#include "experiments/tuning/space_builder.hpp"

#include <algorithm>

#include "base/fields.hpp"

namespace millpond {
namespace {

bool is_range(const Value& wish) {
  return wish.type() == Value::Type::map && wish.find("from") != nullptr;
}

struct Bounds {
  double from = not_a_number;
  double to = not_a_number;
  std::optional<bool> log;
};

void list_fields(Bounds& bounds, Fields& fields) {
  fields("from", bounds.from);
  fields("to", bounds.to);
  fields.automatic("log", bounds.log);
}

Bounds read_bounds(std::string_view name, const Value& wish) {
  const auto bounds = read_options<Bounds>(wish);
  require(bounds.from < bounds.to, "the range of ", name, " must rise, got ", bounds.from, " to ",
          bounds.to);
  require(bounds.from > 0 || !bounds.log.value_or(false), "a log range of ", name,
          " must be above 0");
  return bounds;
}

void try_extremes(const Space& space, const std::function<void(const Value&)>& check) {
  size_t steps = 2;
  for (const Dimension& dimension : space.dimensions)
    steps = std::max(steps, dimension.choices.size());
  for (size_t step = 0; step < steps; ++step) {
    for (const double end : {0, 1}) {
      Vector places;
      for (const Dimension& dimension : space.dimensions) {
        const size_t count = dimension.choices.size();
        places.push_back(count == 0 ? end : (real(step % count) + 0.5) / real(count));
      }
      check(space.settings_at(places));
    }
  }
}

}  // namespace

void SpaceBuilder::grant(const std::string& name, const Value& wish, Dimension ours) {
  granted_.set(name, true);
  if (is_range(wish)) {
    const Bounds bounds = read_bounds(name, wish);
    const bool both_whole =
        wish["from"].type() == Value::Type::integer && wish["to"].type() == Value::Type::integer;
    const bool is_count = ours.whole || (ours.name.empty() && both_whole && bounds.from > 0);
    space_.dimensions.push_back(
        {.name = name,
         .low = bounds.from,
         .high = bounds.to,
         .log = bounds.log.value_or(bounds.from > 0 && bounds.to >= 10 * bounds.from),
         .whole = is_count,
         .only_with = std::move(ours.only_with)});
  } else if (wish.type() == Value::Type::list || !ours.only_with.setting.empty()) {
    const Value::List choices = wish.type() == Value::Type::list ? wish.list() : Value::List{wish};
    require(!choices.empty(), "the list of choices for ", name, " is empty");
    space_.dimensions.push_back({.name = name,
                                 .choices = choices,
                                 .only_with = std::move(ours.only_with),
                                 .is_exhaustive = true});
  } else {
    space_.fixed.set(name, wish);
  }
}

void SpaceBuilder::offer(const Dimension& dimension) {
  if (const Value* wish = wishes_.find(dimension.name))
    return grant(dimension.name, *wish, dimension);
  if (dimension.choices.size() == 1) return fix(dimension.name, dimension.choices.front());
  space_.dimensions.push_back(dimension);
}

void SpaceBuilder::fix(std::string_view name, const Value& value) {
  if (!is_wished(name)) space_.fixed.set(name, value);
}

void SpaceBuilder::offer_reservoir(const Reservoir& reservoir, Aim aim, Index inputs,
                                   const Dimension::Condition& by_channel) {
  for (Dimension& dimension : reservoir.search_space(aim, inputs)) {
    if (!dimension.shares.empty()) dimension.only_with = by_channel;
    if (!is_wished(dimension.shares) && may_hold(dimension.only_with)) offer(dimension);
  }
}

bool SpaceBuilder::may_hold(const Dimension::Condition& condition) const {
  if (condition.setting.empty()) return true;
  const auto is_met_by = [&](const Value& value) { return condition.is_met_by(value); };
  if (const Value* fixed = space_.fixed.find(condition.setting)) return is_met_by(*fixed);
  const auto searched = std::ranges::find(space_.dimensions, condition.setting, &Dimension::name);
  return searched != space_.dimensions.end() && std::ranges::any_of(searched->choices, is_met_by);
}

std::pair<double, double> SpaceBuilder::take_ridge(double least, double most) {
  const Value* wish = wishes_.find("ridge");
  if (wish == nullptr || !is_range(*wish)) return {least, most};
  granted_.set("ridge", true);
  const Bounds bounds = read_bounds("ridge", *wish);
  Range::at_least(0).check("ridge", bounds.from);
  return {bounds.from, bounds.to};
}

Space SpaceBuilder::finish(const std::function<void(const Value&)>& check) {
  for (const auto& [name, wish] : wishes_.map()) {
    if (granted_.find(name) == nullptr) grant(name, wish, {});
  }
  try_extremes(space_, check);
  return space_;
}

void require_within(const Reservoir& reservoir, Index most_units) {
  require(reservoir.units() <= most_units, "the reservoir has ", reservoir.units(),
          " units, over the limit of ", most_units);
}

const Value* only_choice(const Value& wish) {
  if (wish.type() == Value::Type::list)
    return wish.list().size() == 1 ? wish.list().data() : nullptr;
  return wish.type() == Value::Type::map ? nullptr : &wish;
}

ReservoirPtr starting_reservoir(const TuneOptions& options) {
  return options.reservoir ? options.reservoir : make_reservoir({});
}

}  // namespace millpond
