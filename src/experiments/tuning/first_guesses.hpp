#pragma once

#include "experiments/tuning/series_profile.hpp"

namespace millpond {

/// Plain settings for a forecaster, the likeliest first. `direct_steps` is 1 if there can be none.
std::vector<Value> forecast_guesses(const SeriesProfile& profile, Index direct_steps);

}  // namespace millpond
