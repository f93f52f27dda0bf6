#include <algorithm>

#include "base/fields.hpp"
#include "millpond/experiments/search.hpp"

namespace millpond {
namespace {

bool applies(const Dimension& dimension, const Value& settings) {
  const std::string& name = dimension.only_with.setting;
  const Value* setting = settings.find(name);
  return name.empty() || (setting != nullptr && dimension.only_with.is_met_by(*setting));
}

}  // namespace

bool Dimension::Condition::is_met_by(const Value& value) const {
  return value.type() != Value::Type::map && std::ranges::contains(values, value.describe());
}

Value Dimension::value_at(double place) const {
  Range{0, 1}.check(name, place);
  if (!choices.empty())
    return choices[std::min(static_cast<size_t>(place * real(choices.size())), choices.size() - 1)];
  if (place < zero_share) return 0.0;
  const double fraction = std::min((place - zero_share) / (1 - zero_share - top_share), 1.0);
  const double value = log ? low * std::pow(high / low, fraction) : std::lerp(low, high, fraction);
  // Three digits are plenty, and read better.
  return whole ? Value(std::lround(value)) : Value(std::clamp(rounded(value, 3), low, high));
}

double Dimension::place_of(const Value& value) const {
  if (!choices.empty()) {
    const auto found = std::ranges::find(choices, value);
    return (real(found == choices.end() ? 0 : found - choices.begin()) + 0.5) /
           real(choices.size());
  }
  if (value.number() == 0 && zero_share > 0) return zero_share / 2;
  const double number = std::clamp(value.number(), low, high);
  if (number == high) return 1 - top_share / 2;
  const double fraction =
      log ? std::log(number / low) / std::log(high / low) : (number - low) / (high - low);
  return zero_share + fraction * (1 - zero_share - top_share);
}

Value Space::settings_at(const Vector& places) const {
  require_channels("places", as_row(places), std::ssize(dimensions));
  Value settings = fixed.map();
  Vector channel_factors;
  std::string shared;
  for (size_t d = 0; d < dimensions.size(); ++d) {
    const Dimension& dimension = dimensions[d];
    if (!applies(dimension, settings)) continue;
    if (!dimension.shares.empty()) {
      shared = dimension.shares;
      channel_factors.push_back(dimension.value_at(places[d]).number());
    } else {
      settings.set(dimension.name, dimension.value_at(places[d]));
    }
  }
  if (channel_factors.empty()) return settings;
  double log_mean = 0;
  for (const double factor : channel_factors)
    log_mean += std::log(factor) / real(channel_factors.size());
  for (double& factor : channel_factors)
    factor = rounded(settings[shared].number() * factor / std::exp(log_mean), 3);
  return settings.set(shared, list_of(channel_factors));
}

Vector Space::moved_to(const Value& guess, Vector places) const {
  for (size_t d = 0; d < dimensions.size(); ++d) {
    if (const Value* value = guess.find(dimensions[d].name))
      places[d] = dimensions[d].place_of(*value);
  }
  return places;
}

bool Space::realises(const Value& settings, const Value& guess) const {
  const Value nearest = settings_at(moved_to(guess, Vector(dimensions.size(), 0.5)));
  return std::ranges::all_of(guess.map(), [&](const auto& entry) {
    const Value* wanted = nearest.find(entry.first);
    const Value* given = settings.find(entry.first);
    return wanted == nullptr || (given != nullptr && *given == *wanted);
  });
}

Vector Space::canonical(Vector places) const {
  const Value settings = settings_at(places);
  for (size_t d = 0; d < dimensions.size(); ++d) {
    const Dimension& dimension = dimensions[d];
    places[d] =
        applies(dimension, settings) ? dimension.place_of(dimension.value_at(places[d])) : 0.5;
  }
  return places;
}

Value Trial::to_value() const {
  constexpr std::string_view names[] = {"ok", "outclassed", "unstable", "failed"};
  Value named_measures = Value::Map();
  for (const auto& [name, number] : measures) named_measures.set(name, number);
  return {{"settings", settings},
          {"status", names[static_cast<size_t>(status)]},
          {"score", score},
          {"measures", named_measures},
          {"failure", failure}};
}

Trial Trial::from_value(const Value& value) {
  constexpr std::string_view names[] = {"ok", "outclassed", "unstable", "failed"};
  Trial trial{value["settings"],
              static_cast<Status>(find_name("status", value["status"].text(), names)),
              value["score"].number(),
              {},
              value["failure"].text()};
  for (const auto& [name, number] : value["measures"].map())
    trial.measures.push_back({name, number.number()});
  return trial;
}

}  // namespace millpond
