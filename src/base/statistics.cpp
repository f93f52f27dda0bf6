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
