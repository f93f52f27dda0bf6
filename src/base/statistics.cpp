#include "base/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"

namespace millpond {

Moments::Moments(std::span<const double> values) {
  for (const double value : values) add(value);
}

void Moments::add(double value) {
  if (std::isnan(value)) return;
  const long double change = value - mean_;
  mean_ += change * (1 / real(++count_));
  squares_ += change * (value - mean_);
}

double Moments::mean() const { return count_ == 0 ? not_a_number : static_cast<double>(mean_); }

double Moments::deviation() const {
  return static_cast<double>(std::sqrt(squares_ / real(count_)));
}

double Moments::standard_error() const {
  return count_ < 2 ? not_a_number : deviation() / std::sqrt(real(count_ - 1));
}

std::vector<Moments> column_moments(std::span<const ConstView> series) {
  std::vector<Moments> moments(series.front().cols);
  for (const ConstView& rows : series) {
    for (Index r = 0; r < rows.rows; ++r) {
      for (Index c = 0; c < rows.cols; ++c) moments[c].add(rows(r, c));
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
