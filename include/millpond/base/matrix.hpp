#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace millpond {

using Index = std::ptrdiff_t;
using Vector = std::vector<double>;

/// A window on row-major numbers that someone else owns. A series is (time, channels).
template <class Number>
struct BasicView {
  Number* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = cols;  ///< Elements from the start of one row to the start of the next.

  Number& operator()(Index r, Index c) const { return data[r * stride + c]; }
  std::span<Number> row(Index r) const { return {data + r * stride, static_cast<size_t>(cols)}; }
  BasicView slice_rows(Index first, Index count) const {
    return {data + first * stride, count, cols, stride};
  }
  BasicView slice_cols(Index first, Index count) const {
    return {data + first, rows, count, stride};
  }
  operator BasicView<const Number>() const
    requires(!std::is_const_v<Number>)
  {
    return {data, rows, cols, stride};
  }
};

using View = BasicView<double>;
using ConstView = BasicView<const double>;

/// Views contiguous numbers as one row.
template <class Range>
auto as_row(Range&& values) {
  return BasicView<std::remove_pointer_t<decltype(values.data())>>{values.data(), 1,
                                                                   std::ssize(values)};
}

/// Views contiguous numbers as one column: a series with one channel.
template <class Range>
auto as_column(Range&& values) {
  return decltype(as_row(values)){values.data(), std::ssize(values), 1};
}

/// Copies between views of the same shape.
void copy(ConstView from, View to);

/// Owns contiguous row-major numbers. Throws OutOfMemory where they cannot fit.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index cols, double fill = 0.0);
  Matrix(std::initializer_list<std::initializer_list<double>> rows);
  explicit Matrix(ConstView source);
  static Matrix uninitialised(Index rows, Index cols);

  Matrix(const Matrix& other) : Matrix(other.view()) {}
  Matrix(Matrix&& other) noexcept { swap(other); }
  Matrix& operator=(Matrix other) noexcept;
  ~Matrix() = default;

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index size() const { return rows_ * cols_; }
  double* data() { return data_.get(); }
  const double* data() const { return data_.get(); }
  double* begin() { return data(); }
  double* end() { return data() + size(); }
  const double* begin() const { return data(); }
  const double* end() const { return data() + size(); }

  View view() { return {data(), rows_, cols_}; }
  ConstView view() const { return {data(), rows_, cols_}; }
  operator View() { return view(); }
  operator ConstView() const { return view(); }
  double& operator()(Index r, Index c) { return view()(r, c); }
  double operator()(Index r, Index c) const { return view()(r, c); }
  std::span<double> row(Index r) { return view().row(r); }
  std::span<const double> row(Index r) const { return view().row(r); }
  View slice_rows(Index first, Index count) { return view().slice_rows(first, count); }
  ConstView slice_rows(Index first, Index count) const { return view().slice_rows(first, count); }

  bool operator==(const Matrix& other) const;

 private:
  struct Release {
    void operator()(double* data) const;
  };
  void swap(Matrix& other) noexcept;

  std::unique_ptr<double, Release> data_;
  Index rows_ = 0;
  Index cols_ = 0;
};

Matrix transposed(ConstView source);
Vector column_of(ConstView source, Index column);
Matrix some_columns(ConstView source, std::span<const Index> columns);

}  // namespace millpond
