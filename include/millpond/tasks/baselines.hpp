#pragma once

#include "millpond/tasks/forecaster.hpp"

namespace millpond {

/// Plain methods as unfitted forecasters, for a model to be measured against or averaged with:
/// "naive", "seasonal naive", "autoregression" and "analogue". They give columns the roles that
/// `like` does. The series chooses the autoregression's number of lags.
std::vector<Forecaster> baselines(ConstView series, const ForecasterOptions& like, double period);

}  // namespace millpond
