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
         .activations = std::move(ours.activations)});
  } else if (wish.type() == Value::Type::list || !ours.activations.empty()) {
    const Value::List choices = wish.type() == Value::Type::list ? wish.list() : Value::List{wish};
    require(!choices.empty(), "the list of choices for ", name, " is empty");
    space_.dimensions.push_back(
        {.name = name, .choices = choices, .activations = std::move(ours.activations)});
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

void SpaceBuilder::offer_reservoir(const Reservoir& reservoir, Index inputs, bool precise) {
  const std::vector<std::string> names = reservoir.option_names();
  const auto has = [&](std::string_view name) { return std::ranges::count(names, name) > 0; };
  const auto offer_if_known = [&](const Dimension& dimension) {
    if (has(dimension.name)) offer(dimension);
  };
  Value::List activations{"tanh", "sin",      "swish",   "gelu",         "logish",
                          "mish", "softplus", "sigmoid", "shifted_tanh", "rational"};
  if (!precise)
    activations = {"tanh", "identity", "sin", "swish", "sigmoid", "shifted_tanh", "rational"};
  offer_if_known({.name = "activation", .choices = activations});

  // A parameter is searched only if some activation that may be chosen is named without it.
  const Value* wish = wishes_.find("activation");
  if (wish != nullptr)
    activations = wish->type() == Value::Type::list ? wish->list() : Value::List{*wish};
  const Dimension parameters[] = {
      {.name = "beta",
       .low = 0.1,
       .high = 3,
       .log = true,
       .activations = {"swish", "monotonic_swish"}},
      {.name = "shift", .low = 0, .high = 3, .activations = {"shifted_tanh"}},
      {.name = "slope", .low = -1, .high = 1, .activations = {"leaky_relu"}},
      {.name = "a2", .low = 0, .high = 1, .activations = {"rational"}},
      {.name = "a3", .low = -0.3, .high = 0.3, .activations = {"rational"}},
      {.name = "b2", .low = 0.01, .high = 1, .log = true, .activations = {"rational"}},
      {.name = "b4",
       .low = 1e-4,
       .high = 0.3,
       .log = true,
       .zero_share = 0.1,
       .activations = {"rational"}},
  };
  for (const Dimension& parameter : parameters) {
    const auto takes_it = [&](const Value& choice) {
      return std::ranges::count(parameter.activations, choice.describe()) > 0;
    };
    if (std::ranges::any_of(activations, takes_it)) offer_if_known(parameter);
  }

  offer_if_known({.name = "input_scaling", .low = precise ? 0.01 : 0.02, .high = 3, .log = true});
  const bool by_channel = reservoir.settings().find("input_scaling") != nullptr &&
                          !is_wished("input_scaling") && inputs >= 2 && inputs <= 8;
  for (Index c = 0; by_channel && c < inputs; ++c) {
    offer({.name = concat("input_scaling_", c), .low = 1.0 / 8, .high = 8, .log = true});
  }
  offer_if_known({.name = "bias_scaling", .low = 0.05, .high = 4, .log = true});
  offer_if_known({.name = "spectral_radius",
                  .low = precise ? 0.005 : 0.1,
                  .high = 1.5,
                  .log = true,
                  .zero_share = precise ? 0.1 : 0});
  offer_if_known({.name = "leak_rate", .low = 0.05, .high = 1, .log = true, .top_share = 0.2});
  offer_if_known({.name = "te_max", .low = 0.1, .high = 1});
  offer_if_known({.name = "ti_max", .low = 0.2, .high = 1.5});
  offer_if_known({.name = "delays", .low = 1, .high = 6, .whole = true});
  offer_if_known({.name = "stride", .low = 1, .high = 8, .log = true, .whole = true});
}

std::pair<double, double> SpaceBuilder::take_ridge(double least, double most) {
  const Value* wish = wishes_.find("ridge");
  if (wish == nullptr || !is_range(*wish)) return {least, most};
  granted_.set("ridge", true);
  const Bounds bounds = read_bounds("ridge", *wish);
  Range::at_least(0).check("ridge", bounds.from);
  return {bounds.from, bounds.to};
}

Space SpaceBuilder::finish() {
  for (const auto& [name, wish] : wishes_.map()) {
    if (granted_.find(name) == nullptr) grant(name, wish, {});
  }
  return space_;
}

void require_within(const Reservoir& reservoir, Index most_units) {
  require(reservoir.units() <= most_units, "the reservoir has ", reservoir.units(),
          " units, over the limit of ", most_units);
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

}  // namespace millpond
