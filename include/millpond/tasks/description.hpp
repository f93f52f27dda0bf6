#pragma once

#include <span>
#include <string_view>

#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// Divides flat `changes` between a task, whose options are `task_options`, and its reservoir.
/// Changes the reservoir and returns the task's share.
Value apply_to_reservoir(ReservoirPtr& reservoir, const Value& changes, const Value& task_options,
                         std::span<const std::string_view> other_names);

/// All that is said of a task's model before it meets any data.
template <class Options>
struct Description {
  ReservoirPtr reservoir;
  Options options;

  static Description of(const Reservoir& reservoir, const Options& options) {
    return {reservoir.with({}), checked(options)};
  }

  /// With some options changed, by name: the task's or its reservoir's. "seed" sets both, and
  /// "reservoir" replaces that. `other_names` only improve the message for a misspelt name.
  Description with(const Value& changes, std::span<const std::string_view> other_names) const {
    ReservoirPtr changed = reservoir;
    const Value own = apply_to_reservoir(changed, changes, write_options(options), other_names);
    return {changed, read_options(own, options)};
  }
  /// Both sets of options, by name.
  Value settings() const { return reservoir->settings().with(write_options(options)); }

  Value store() const {
    return {{"reservoir", reservoir->settings()}, {"options", write_options(options)}};
  }
  static Description restore(const Value& stored) {
    return {make_reservoir(stored["reservoir"]), read_options<Options>(stored["options"])};
  }
};

}  // namespace millpond
