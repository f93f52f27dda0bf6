#include "millpond/base/sparse.hpp"

#include <algorithm>

#include "base/checks.hpp"

namespace millpond {

void SparseMatrix::add(Index column, double value) {
  columns.push_back(static_cast<std::int32_t>(column));
  values.push_back(value);
}

void SparseMatrix::end_row() {
  require(std::ssize(values) <= std::numeric_limits<std::int32_t>::max(),
          "a reservoir cannot have over 2^31 connections");
  starts.push_back(static_cast<std::int32_t>(values.size()));
}

SparseMatrix SparseMatrix::from_dense(ConstView dense) {
  require_shape("recurrent weights", dense, dense.rows, dense.rows);
  SparseMatrix matrix;
  for (Index r = 0; r < dense.rows; ++r) {
    for (Index c = 0; c < dense.cols; ++c) {
      if (dense(r, c) != 0) matrix.add(c, dense(r, c));
    }
    matrix.end_row();
  }
  return matrix;
}

Matrix SparseMatrix::to_dense() const {
  Matrix dense(size(), size());
  for (Index r = 0; r < size(); ++r) {
    for (Index k = starts[r]; k < starts[r + 1]; ++k) dense(r, columns[k]) += values[k];
  }
  return dense;
}

SparseMatrix SparseMatrix::transposed() const {
  std::vector<std::vector<std::pair<Index, double>>> by_column(size());
  for (Index r = 0; r < size(); ++r) {
    for (Index k = starts[r]; k < starts[r + 1]; ++k) {
      auto& entries = by_column[columns[k]];
      if (entries.empty() || entries.back().first != r) entries.emplace_back(r, 0);
      entries.back().second += values[k];
    }
  }
  SparseMatrix result;
  for (const auto& entries : by_column) {
    for (const auto& [row, value] : entries) result.add(row, value);
    result.end_row();
  }
  return result;
}

void SparseMatrix::check() const {
  require(!starts.empty() && starts.front() == 0 && std::ranges::is_sorted(starts) &&
              starts.back() == std::ssize(values) && columns.size() == values.size(),
          "the row starts of a sparse matrix do not match its entries");
  require(std::ranges::all_of(columns, [&](Index c) { return c >= 0 && c < size(); }),
          "a sparse matrix must be square");
  require(all_finite(values), "the entries of a sparse matrix must be finite");
}

SparseMatrix SparseMatrix::from_value(const Value& value) {
  SparseMatrix matrix = value.type() == Value::Type::map
                            ? SparseMatrix{value["starts"].integers(), value["columns"].integers(),
                                           value["values"].numbers()}
                            : from_dense(value.matrix("recurrent weights"));
  matrix.check();
  return matrix;
}

Value SparseMatrix::to_value() const {
  return {{"starts", starts}, {"columns", columns}, {"values", values}};
}

}  // namespace millpond
