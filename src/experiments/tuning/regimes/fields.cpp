#include "base/fields.hpp"

#include "experiments/tuning/regimes/regime.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/local.hpp"

namespace millpond::tuning {

std::vector<Value> field_settings(const Problem& problem) {
  constexpr Index fewest_columns = 16, groups = 8, widest_overlap = 16;
  const ConstView last = problem.searched.back();
  if (problem.units_to_grow_to() < 800 || !problem.is_free() || last.cols < fewest_columns ||
      last.cols % groups != 0 || !forecasting::Roles(problem.base.options(), last.cols).is_closed())
    return {};
  const auto [least, most] = std::ranges::minmax(Scaling::of(column_moments(last)).spread);
  if (most > 2 * least || problem.profile.first_error > 0.02) return {};

  // A reservoir reads fewer columns that differ more where neighbours are unalike.
  const bool is_smooth = correlation(column_of(last, 0), column_of(last, 1)) > 0.8;
  const Index overlap = std::min(is_smooth ? widest_overlap : 4, last.cols / 4);
  const Esn esn(
      {.activation = "sin", .spectral_radius = 0, .bias_scaling = 3, .seed = problem.options.seed});
  std::vector<Value> list;
  for (const double noise : {1e-4, 1e-3}) {
    list.push_back({{"reservoir", Local(esn.with({}), groups, overlap).settings()},
                    {"units", 400},
                    {"input_scaling", is_smooth ? 0.03 : 0.15},
                    {"ridge", noise * noise},
                    {"noise", noise},
                    {"include_inputs", true},
                    {"include_squares", true},
                    {"confine", true}});
  }
  return list;
}

}  // namespace millpond::tuning
