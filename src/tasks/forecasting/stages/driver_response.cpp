#include "tasks/forecasting/stages/driver_response.hpp"

#include <numbers>

#include "base/checks.hpp"
#include "base/vector_ops.hpp"
#include "parts/stepping.hpp"

namespace millpond::forecasting {
namespace {

/// The mean of each column at each place in a cycle, or over all where a place has no values.
Matrix mean_profile(ConstView rows, Index cycle) {
  const Vector overall = Scaling::of(column_moments(rows)).centre;
  Matrix profile(cycle, rows.cols);
  for (Index place = 0; place < cycle; ++place) {
    const Index count = std::max<Index>(rows.rows - place + cycle - 1, 0) / cycle;
    for (Index c = 0; c < rows.cols; ++c) {
      Moments values;
      for (Index i = 0; i < count; ++i) values.add(rows(place + i * cycle, c));
      profile(place, c) = values.count() > 0 ? values.mean() : overall[c];
    }
  }
  return profile;
}

/// Three harmonics of the short season; the profile; and how that differs from day to day.
Matrix clock_of(const Vector& profile, Index day) {
  const Index cycle = std::ssize(profile);
  const Matrix daily = mean_profile(as_column(profile), day);
  Matrix clock(cycle, 8);
  for (Index t = 0; t < cycle; ++t) {
    for (Index k = 1; k <= 3 && day > 1; ++k) {
      const double angle = 2 * std::numbers::pi * real(k * t) / real(day);
      clock(t, 2 * k - 2) = std::sin(angle) / std::sqrt(real(k));
      clock(t, 2 * k - 1) = std::cos(angle) / std::sqrt(real(k));
    }
    clock(t, 6) = profile[t];
    clock(t, 7) = profile[t] - daily(t % day, 0);
  }
  const View shapes = clock.view().slice_cols(6, 2);
  Scaling::of(column_moments(shapes)).apply(shapes, shapes);
  return clock;
}

}  // namespace

DriverResponse::DriverResponse(const StageContext& context, std::span<const ConstView> series)
    : roles_(context.roles), scaling_(Scaling::of(column_moments(series)).only(roles_.drivers)) {
  require(!roles_.drivers.empty() && std::ssize(roles_.drivers) <= most_drivers &&
              !roles_.fed_back.empty(),
          "driver_units needs from 1 to ", most_drivers,
          " drivers, and a column that is read and forecast");
  const Index day = std::lround(context.options.period.shortest()),
              cycle = std::lround(context.options.period.cycle());
  profile_ = mean_profile(
      some_columns(std::ranges::max(series, {}, &ConstView::rows), roles_.fed_back), cycle);
  clock_ = clock_of(column_of(profile_, 0), day);

  Random random(context.options.seed, Purpose::input_weights, 1);
  Matrix weights(context.options.driver_units, driver_inputs() + clock_.cols());
  Vector biases;
  for (Index unit = 0; unit < weights.rows(); ++unit) {
    for (Index i = 0; i < weights.cols(); ++i) {
      const bool is_read = i >= driver_inputs() || random.uniform() * real(driver_inputs()) < 3.5;
      weights(unit, i) = is_read ? (i < driver_inputs() ? 0.4 : 0.3) * random.normal() : 0;
    }
    biases.push_back(random.normal());
  }
  // A few units read one driver each, so that its own curve needs no luck.
  const Index drivers = std::ssize(roles_.drivers);
  for (Index unit = 0; unit < std::min(7 * drivers, weights.rows() / 2); ++unit) {
    std::ranges::fill(weights.row(unit), 0.0);
    weights(unit, unit % drivers) = 1.5;
    biases[unit] = real((unit / drivers + 3) % 7 - 3);
  }
  mixing_ = Readout(std::move(weights), std::move(biases), 0);

  constexpr Index most_rows = 40'000;
  Vector features, targets;
  std::vector<Index> places;
  const Index width = mixing_.outputs() + driver_inputs();
  for (const ConstView& rows : series) {
    Vector memory(memory_size());
    start(rows, memory);
    for (Index t = 0; t < rows.rows; remember(rows.row(t++), memory)) {
      const auto is_known = [&](Index c) { return !std::isnan(rows(t, c)); };
      if (t < rows.rows - most_rows || !std::ranges::all_of(roles_.drivers, is_known)) continue;
      features.resize(features.size() + width);
      write_features(rows.row(t), memory, std::span(features).last(width));
      places.push_back(step_number(memory[0]));
      for (const Index c : roles_.fed_back) targets.push_back(rows(t, c));
    }
  }
  const Index count = std::ssize(features) / width;
  fit_in_turn({features.data(), count, width}, {targets.data(), count, profile_.cols()}, places);
}

// The profile has only a few values at each place, and is blurred by what the drivers did to them.
void DriverResponse::fit_in_turn(ConstView features, ConstView targets,
                                 std::span<const Index> places) {
  for (int round = 0;; ++round) {
    Matrix left(targets);
    for (Index t = 0; t < left.rows(); ++t) add_scaled(-1, profile_.row(places[t]), left.row(t));
    readout_ = fit_readout(features, left, {.ridge = 10.0, .solver = Solver::normal});
    if (round == 2) return;
    add_scaled(-1, readout_.predict(features), left);
    for (Index c = 0; c < left.cols(); ++c) {
      std::vector<Moments> errors(profile_.rows());
      for (Index t = 0; t < left.rows(); ++t) errors[places[t]].add(left(t, c));
      for (Index place = 0; place < profile_.rows(); ++place)
        profile_(place, c) += errors[place].count() > 0 ? errors[place].mean() : 0;
    }
  }
}

DriverResponse::DriverResponse(const StageContext& context, const Value& stored)
    : roles_(context.roles),
      scaling_(Scaling::restore(stored["scaling"])),
      profile_(stored["profile"].matrix()),
      clock_(stored["clock"].matrix()),
      mixing_(Readout::restore(stored["mixing"])),
      readout_(Readout::restore(stored["readout"])) {
  require(scaling_.columns() == std::ssize(roles_.drivers) && profile_.rows() > 0 &&
              profile_.cols() == std::ssize(roles_.fed_back) && clock_.rows() == profile_.rows() &&
              mixing_.features() == driver_inputs() + clock_.cols() &&
              mixing_.features() <= most_inputs && mixing_.outputs() <= most_units &&
              readout_.features() == mixing_.outputs() + driver_inputs() &&
              readout_.outputs() == profile_.cols(),
          "the response to the drivers does not fit the columns");
}

Value DriverResponse::store() const {
  return {{"scaling", scaling_.store()},
          {"profile", profile_},
          {"clock", clock_},
          {"mixing", mixing_.store()},
          {"readout", readout_.store()}};
}

void DriverResponse::start(ConstView opening, std::span<double> memory) const {
  const Index cycle = profile_.rows(), known = std::min(cycle, opening.rows);
  const Matrix own = mean_profile(opening.slice_cols(roles_.fed_back[0], 1), cycle);
  std::pair<double, Index> best{infinity, 0};
  for (Index shift = 0; shift < cycle; ++shift) {
    Moments gaps;
    for (Index t = 0; t < known; ++t) gaps.add(own(t, 0) - profile_((t + shift) % cycle, 0));
    best = std::min(best, {gaps.deviation(), shift});
  }
  memory[0] = real(best.second);
}

double DriverResponse::running_mean(std::span<const double> row, Index index,
                                    std::span<const double> memory) const {
  const Index driver = index / std::ssize(spans);
  const double value = scaling_.apply(row[roles_.drivers[driver]], driver),
               before = memory[1 + index];
  return std::isnan(value) ? before : std::lerp(before, value, 1 / spans[index % spans.size()]);
}

void DriverResponse::remember(std::span<const double> row, std::span<double> memory) const {
  for (Index i = 0; i + 1 < memory_size(); ++i) memory[1 + i] = running_mean(row, i, memory);
  memory[0] = real((step_number(memory[0]) + 1) % profile_.rows());
}

void DriverResponse::write_features(std::span<const double> row, std::span<const double> memory,
                                    std::span<double> features) const {
  constexpr double reach = 3.5;  // so that a rare holiday does not saturate every unit
  std::array<double, most_inputs> room{};
  const auto inputs = std::span(room).first(mixing_.features());
  const Index drivers = std::ssize(roles_.drivers);
  for (Index i = 0; i < driver_inputs(); ++i) {
    const double value = i < drivers ? scaling_.apply(row[roles_.drivers[i]], i)
                                     : running_mean(row, i - drivers, memory);
    features[mixing_.outputs() + i] = value;
    inputs[i] = std::clamp(value, -reach, reach);
  }
  std::ranges::copy(clock_.row(step_number(memory[0]) % clock_.rows()),
                    inputs.begin() + driver_inputs());
  const auto units = features.first(mixing_.outputs());
  mixing_.apply(inputs, units);
  tanh_(units, units);
}

void DriverResponse::add(double sign, Row row, std::span<const double> memory) const {
  std::array<double, most_units + most_inputs> room;  // NOLINT: it is written before it is read
  const auto features = std::span(room).first(readout_.features());
  write_features(row, memory, features);
  for (Index i = 0; const Index c : roles_.fed_back) {
    row[c] += sign * (profile_(step_number(memory[0]) % profile_.rows(), i) +
                      readout_.apply_one(features, i));
    ++i;
  }
}

}  // namespace millpond::forecasting
