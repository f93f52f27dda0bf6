#pragma once

#include <memory>
#include <optional>
#include <string>

#include "millpond/tasks/calibration.hpp"

namespace millpond {

/// Many series with the same columns, on one calendar. NaN is a gap.
class Panel {
 public:
  /// `first_step` is where its first row lies on that calendar, which tells its place in a season.
  void add(std::string id, ConstView rows, Index first_step = 0);

  Index size() const { return std::ssize(ids_); }
  Index channels() const { return channels_; }
  const std::vector<std::string>& ids() const { return ids_; }
  ConstView rows(Index series) const {
    return {values_.data() + starts_[series] * channels_, starts_[series + 1] - starts_[series],
            channels_};
  }
  Index first_step(Index series) const { return first_steps_[series]; }

  /// The ids, all the rows end to end, and each series' number of rows and first step.
  Value store() const;
  static Panel restore(const Value& stored);

 private:
  Index channels_ = 0;
  Vector values_;
  std::vector<Index> starts_{0};
  std::vector<Index> first_steps_;
  std::vector<std::string> ids_;
};

/// From the best to the worst. A series has that of its worst column.
enum class SeriesStatus {
  ok,
  too_short,   ///< It borrows its season and its spread from the others.
  bad_values,  ///< Its infinite values are taken as gaps.
  failed,      ///< No method could forecast it, so its last value is repeated.
  empty,       ///< It has no values, and its forecast is NaN.
};

/// Each series' steps in turn, with a column for each that is not a driver.
struct PanelForecast {
  Index steps = 0;
  Matrix rows;
  std::vector<SeriesStatus> statuses;
  /// What intervals are multiples of, and the least that each value can be.
  Matrix scales;
  Matrix floors;
};

struct PanelFrom {
  /// The series to continue, which may be new ones. Empty continues those of training.
  const Panel* history = nullptr;
  /// The driver columns, for each series' steps in turn.
  std::optional<ConstView> drivers = {};
  /// Only so many of the series, from this one.
  Index first = 0;
  std::optional<Index> count = {};
};

namespace panel {
struct Model;
}

/// Forecasts each column of each series of a Panel by a weighted mean of methods. Some are fitted
/// once to all the series, and some to each as it is forecast. `tune_panel` makes
/// one. A series' forecast does not depend on which others are forecast with it.
class PanelForecaster {
 public:
  PanelForecaster(std::shared_ptr<const panel::Model> model, std::shared_ptr<const Panel> training);

  const Panel& training() const { return *training_; }
  const std::vector<Index>& drivers() const;
  PanelForecast forecast(Index steps, const PanelFrom& from = {}) const;

  /// Their widths come from errors on held-out rows, pooled over the series.
  bool has_intervals() const;
  Interval interval(const PanelForecast& forecast, double level = 0.9) const;

  /// Of each training series, as far as can be told without forecasting it.
  std::vector<SeriesStatus> statuses() const;

  static constexpr std::string_view kind = "panel forecaster";
  Value store() const;
  static PanelForecaster restore(const Value& stored);

 private:
  std::shared_ptr<const panel::Model> model_;
  std::shared_ptr<const Panel> training_;
};

}  // namespace millpond
