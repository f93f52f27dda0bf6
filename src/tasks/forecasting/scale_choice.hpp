#pragma once

#include "millpond/tasks/forecaster.hpp"

namespace millpond::forecasting {

/// What an empty `scale_each` means. Series of different sizes may be one process at different
/// scales, or one system's runs from different starts, which scaling would make inconsistent. A
/// small model is fitted both ways to tell.
bool needs_own_scales(const ForecasterOptions& options, std::span<const ConstView> series);

}  // namespace millpond::forecasting
