#include "tasks/forecasting/filter/filter.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/vector_ops.hpp"

namespace millpond::forecasting {
namespace {

/// In training deviations. Further out, a model says nothing, and may overflow.
constexpr double reach = 30;
constexpr double widest_variance = 4;

}  // namespace

void Dynamics::check() const {
  const Network::Sizes sizes = network->sizes();
  require(sizes.is_smooth && point_size() <= largest_point,
          "a filter needs a smooth reservoir whose state and row come to at most ", largest_point,
          " numbers, such as an Embedding or an NVAR; this one has ", point_size());
  const auto is_variance = [](double x) { return x > 0 && x < 1e6; };
  require(readout.features() == sizes.features && readout.outputs() == columns() &&
              slack.size() == noise.size() && columns() <= sizes.inputs &&
              std::ranges::all_of(noise, is_variance) && std::ranges::all_of(slack, is_variance),
          "the parts of the filter do not fit together");
}

Filter::Filter(const Dynamics& dynamics)
    : point(dynamics.point_size()),
      covariance(dynamics.point_size(), dynamics.point_size()),
      slopes(covariance),
      features(dynamics.network->sizes().features),
      gain(point),
      dynamics_(&dynamics),
      first_column_(dynamics.network->sizes().state),
      scratch_(1, dynamics.network->sizes().scratch),
      product_(covariance),
      input_(dynamics.network->sizes().inputs),
      centre_(point),
      image_(point),
      moved_(point) {
  dynamics.network->start(std::span(point).first(first_column_));
  for (Index i = 0; i < covariance.rows(); ++i) covariance(i, i) = 1;
}

void Filter::map(std::span<double> place, std::span<const double> drivers) {
  const auto row = place.subspan(first_column_);
  std::ranges::copy(drivers, std::ranges::copy(row, input_.begin()).out);
  dynamics_->network->advance(as_row(input_), place.first(first_column_), scratch_.row(0),
                              as_row(features));
  dynamics_->readout.apply(features, row);
}

void Filter::advance(std::span<const double> drivers, std::span<const double> about) {
  constexpr double nudge = 0x1p-22;
  const Index size = std::ssize(point);
  std::ranges::copy(about.empty() ? point : about, centre_.begin());
  for (Index j = 0; j < size; ++j) {
    std::ranges::copy(centre_, product_.row(j).begin());
    product_(j, j) += nudge;
    map(product_.row(j), drivers);
  }
  map(image_ = centre_, drivers);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j)
      slopes(i, j) = std::clamp((product_(j, i) - image_[i]) / nudge, -1e3, 1e3);
    moved_[i] = point[i] - centre_[i];
  }
  dot_rows(slopes, moved_, point);
  for (Index i = 0; i < size; ++i) {
    point[i] = std::clamp(point[i] + image_[i], -reach, reach);
    dot_rows(covariance, slopes.row(i), product_.row(i));
  }
  double widest = widest_variance;
  for (Index i = 0; i < size; ++i) {
    dot_rows(product_.slice_rows(0, i + 1), slopes.row(i), covariance.row(i).first(i + 1));
    for (Index j = 0; j < i; ++j) covariance(j, i) = covariance(i, j);
    widest = std::max(widest, covariance(i, i));
  }
  // Over a long gap, the belief can be no wider than the attractor.
  if (widest > widest_variance) scale(widest_variance / widest, covariance);
  for (Index c = 0; c < dynamics_->columns(); ++c)
    covariance(first_column_ + c, first_column_ + c) += dynamics_->slack[c];
}

bool Filter::is_absurd(Index column, double value) const {
  constexpr double deviations = 5.5;
  const Index i = first_column_ + column;
  return std::pow((value - point[i]) / deviations, 2) > covariance(i, i) + dynamics_->noise[column];
}

void Filter::brace_for(std::span<const double> row) {
  double miss = 0;
  for (Index c = 0; c < dynamics_->columns(); ++c) {
    if (is_absurd(c, row[c]))
      miss =
          std::max(miss, std::min(std::pow(row[c] - point[first_column_ + c], 2), reach * reach));
  }
  for (Index i = 0; miss > 0 && i < covariance.rows(); ++i) covariance(i, i) += miss;
}

Filter::Surprise Filter::correct(Index column, double value) {
  const Index place = first_column_ + column;
  const Surprise surprise{std::clamp(value, -reach, reach) - point[place],
                          std::max(covariance(place, place), 0.0) + dynamics_->noise[column]};
  std::ranges::copy(covariance.row(place), moved_.begin());
  for (Index i = 0; i < std::ssize(point); ++i) {
    gain[i] = moved_[i] / surprise.variance;
    point[i] += gain[i] * surprise.error;
    for (Index j = 0; j < std::ssize(point); ++j) covariance(i, j) -= gain[i] * moved_[j];
  }
  return surprise;
}

void Filter::observe(std::span<double> row) {
  bool has_absurd = false;
  for (Index c = 0; c < dynamics_->columns(); ++c) {
    if (!is_absurd(c, row[c])) continue;
    has_absurd = true;
    if (strikes < 1.5) row[c] = not_a_number;
  }
  strikes = 0.95 * strikes + (has_absurd ? 1 : 0);
  brace_for(row);
  for (Index c = 0; c < dynamics_->columns(); ++c) {
    if (!std::isnan(row[c])) correct(c, row[c]);
  }
}

// Each number in turn, given those before it. That allows a covariance that is singular.
void Filter::draw(Random& random, double gain_of_deviations) {
  for (Index k = 0; k < std::ssize(point); ++k) {
    if (!(covariance(k, k) > 1e-18)) continue;
    std::ranges::copy(covariance.row(k), moved_.begin());
    add_scaled(gain_of_deviations * random.normal() / std::sqrt(moved_[k]), moved_, point);
    for (Index i = 0; i < std::ssize(point); ++i)
      add_scaled(-moved_[i] / moved_[k], moved_, covariance.row(i));
  }
}

}  // namespace millpond::forecasting
