#include "base/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"

namespace millpond {

Moments::Moments(std::span<const double> values) {
  for (const double value : values) add(value);
}

void Moments::add(double value, double weight) {
  if (std::isnan(value) || weight == 0) return;
  if (count_++ == 0) first_ = value;
  const long double difference = static_cast<long double>(value) - first_;
  weight_ += weight;
  sum_ += weight * difference;
  squares_ += weight * difference * difference;
}

double Moments::mean() const {
  return count_ == 0 ? not_a_number : static_cast<double>(first_ + sum_ / weight_);
}

double Moments::deviation() const {
  return static_cast<double>(std::sqrt(std::max(squares_ - sum_ * sum_ / weight_, 0.0L) / weight_));
}

double Moments::standard_error() const {
  return count_ < 2 ? not_a_number : deviation() / std::sqrt(real(count_ - 1));
}

std::vector<Moments> column_moments(std::span<const ConstView> series,
                                    std::span<const double> weights) {
  std::vector<Moments> moments(series.front().cols);
  for (size_t i = 0; const ConstView& rows : series) {
    const double weight = weights.empty() ? 1 : weights[i++];
    constexpr Index band = 64;
    for (Index first = 0; first < rows.rows; first += band) {
      for (Index c = 0; c < rows.cols; ++c) {
        Moments column = moments[c];  // a copy stays in registers
        for (Index r = first; r < std::min(first + band, rows.rows); ++r)
          column.add(rows(r, c), weight);
        moments[c] = column;
      }
    }
  }
  return moments;
}

Matrix measured_columns(ConstView rows) {
  std::vector<Index> kept;
  for (Index c = 0; const Moments& column : column_moments(rows)) {
    if (column.count() > 0) kept.push_back(c);
    ++c;
  }
  return some_columns(rows, kept);
}

double quantile_in_place(std::span<double> values, double share) {
  // The k-th of n draws has, on average, k / (n + 1) of the distribution below it.
  const double place =
      std::clamp(share * real(values.size() + 1) - 1, 0.0, real(values.size() - 1));
  const auto lower = values.begin() + static_cast<Index>(place);
  std::ranges::nth_element(values, lower);
  const double fraction = place - std::floor(place);
  return fraction > 0 ? std::lerp(*lower, *std::min_element(lower + 1, values.end()), fraction)
                      : *lower;
}

double rough_median(std::span<const double> values) {
  // The spacing wavers, so that it cannot keep time with a season.
  Vector some;
  for (size_t i = 0, spacing = 2 * (values.size() / 250) + 1; i < values.size();
       i += 1 + some.size() * 7919 % spacing)
    some.push_back(values[i]);
  return some.empty() ? 0 : quantile_in_place(some, 0.5);
}

void hold_gaps(View rows) {
  for (Index c = 0; c < rows.cols; ++c) {
    Index first = 0;
    while (first < rows.rows && std::isnan(rows(first, c))) ++first;
    double last = first < rows.rows ? rows(first, c) : 0;
    for (Index t = 0; t < rows.rows; ++t)
      rows(t, c) = last = std::isnan(rows(t, c)) ? last : rows(t, c);
  }
}

Index index_of_largest(std::span<const double> values) {
  return std::ranges::max_element(values) - values.begin();
}

double correlation(std::span<const double> x, std::span<const double> y) {
  const Moments of_x(x);
  const Moments of_y(y);
  Moments products;
  for (size_t i = 0; i < x.size(); ++i) products.add((x[i] - of_x.mean()) * (y[i] - of_y.mean()));
  return products.mean() / (of_x.deviation() * of_y.deviation());
}

}  // namespace millpond
