#include "millpond/base/matrix.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "base/checks.hpp"
#include "base/memory.hpp"

namespace millpond {
namespace {

double* allocate_numbers(size_t count) {
  constexpr size_t cache_line = 64;
  constexpr size_t huge_page = size_t{2} << 20;
  const size_t bytes = std::max<size_t>(count, 1) * sizeof(double);
  const size_t alignment = bytes >= huge_page / 2 ? huge_page : cache_line;
  const size_t padded = (bytes + alignment - 1) / alignment * alignment;
  void* memory = std::aligned_alloc(alignment, padded);
  if (memory == nullptr) throw OutOfMemory(concat("could not allocate ", padded, " bytes"));
#ifdef MADV_HUGEPAGE
  // Faulting in small pages takes longer than computing the states that fill them.
  if (alignment == huge_page) madvise(memory, padded, MADV_HUGEPAGE);
#endif
  return static_cast<double*>(memory);
}

}  // namespace

void copy(ConstView from, View to) {
  for (Index r = 0; r < from.rows; ++r) std::ranges::copy(from.row(r), to.row(r).begin());
}

Matrix Matrix::uninitialised(Index rows, Index cols) {
  require(rows >= 0 && cols >= 0, "a matrix cannot have the shape (", rows, ", ", cols, ")");
  require_memory(static_cast<double>(rows) * static_cast<double>(cols), "an array of ", rows,
                 " by ", cols, " numbers");
  Matrix matrix;
  matrix.data_.reset(allocate_numbers(rows * cols));
  matrix.rows_ = rows;
  matrix.cols_ = cols;
  return matrix;
}

Matrix::Matrix(Index rows, Index cols, double fill) : Matrix(uninitialised(rows, cols)) {
  std::ranges::fill(*this, fill);
}

Matrix::Matrix(std::initializer_list<std::initializer_list<double>> rows)
    : Matrix(std::ssize(rows), rows.size() == 0 ? 0 : std::ssize(*rows.begin())) {
  double* next = data();
  for (const auto& values : rows) {
    require(std::ssize(values) == cols_, "the rows of a matrix must have one length");
    next = std::ranges::copy(values, next).out;
  }
}

Matrix::Matrix(ConstView source) : Matrix(uninitialised(source.rows, source.cols)) {
  copy(source, *this);
}

Matrix& Matrix::operator=(Matrix other) noexcept {
  swap(other);
  return *this;
}

void Matrix::swap(Matrix& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(rows_, other.rows_);
  std::swap(cols_, other.cols_);
}

bool Matrix::operator==(const Matrix& other) const {
  return rows_ == other.rows_ && cols_ == other.cols_ && std::ranges::equal(*this, other);
}

void Matrix::Release::operator()(double* data) const { std::free(data); }

Matrix transposed(ConstView source) {
  constexpr Index band = 8;  // one cache line of each output row at a time
  Matrix result = Matrix::uninitialised(source.cols, source.rows);
  for (Index first = 0; first < source.rows; first += band) {
    const Index last = std::min(first + band, source.rows);
    for (Index c = 0; c < source.cols; ++c) {
      for (Index r = first; r < last; ++r) result(c, r) = source(r, c);
    }
  }
  return result;
}

Matrix some_columns(ConstView source, std::span<const Index> columns) {
  Matrix result = Matrix::uninitialised(source.rows, std::ssize(columns));
  for (Index r = 0; r < source.rows; ++r) {
    for (Index place = 0; const Index c : columns) result(r, place++) = source(r, c);
  }
  return result;
}

Vector column_of(ConstView source, Index column) {
  Vector values(source.rows);
  for (Index r = 0; r < source.rows; ++r) values[r] = source(r, column);
  return values;
}

}  // namespace millpond
