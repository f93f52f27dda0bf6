#pragma once

#include <string_view>
#include <vector>

#include "millpond/experiments/grid.hpp"

/// The experiments of the two papers, as studies to sweep.
namespace millpond::papers {

/// Whatever is left empty is as the paper has it.
struct Options {
  std::optional<Index> trials = {};
  Seed seed = 0;
  /// The paper's whole grid, where the default is a coarser one.
  bool full = false;
  /// For the activation study: "tutorial" or "literal".
  std::optional<std::string> protocol = {};
  /// Fixes any setting, such as the ridge or the solver. For an axis, it gives the values.
  Value settings = {};
};

std::vector<std::string_view> names();
Study study(std::string_view name, const Options& options = {});

/// Table 1 of Hurley, Restrepo and Shaheen (2023), as printed.
struct PrintedHorizon {
  std::string_view activation;
  double horizon;
  double standard_error;
};
std::vector<PrintedHorizon> printed_horizons();

/// One trial of the activation study in full, as in its Figure 2. The forecast is cut short if it
/// blows up.
struct Example {
  Matrix truth;
  Matrix forecast;
};
Example example_forecast(const Options& options = {});

void list_fields(Options& options, Fields& fields);

}  // namespace millpond::papers
