#include "base/linalg.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <optional>

#include "base/checks.hpp"
#include "base/lapack.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"

// LAPACK is column-major, so it sees the transpose of each matrix here.

namespace millpond {
namespace {

/// Gives the routines, with BLAS held at one thread. That setting is process-wide, so the last
/// concurrent user puts it back.
class SerialLapack {
 public:
  SerialLapack() : routines_(lapack()) {
    const std::scoped_lock lock(mutex);
    if (users++ > 0 || routines_.set_threads == nullptr) return;
    outer_threads = routines_.get_threads();
    if (outer_threads != 1) routines_.set_threads(1);
  }
  ~SerialLapack() {
    const std::scoped_lock lock(mutex);
    if (--users == 0 && outer_threads != 1) routines_.set_threads(outer_threads);
  }
  SerialLapack(const SerialLapack&) = delete;
  SerialLapack& operator=(const SerialLapack&) = delete;

  const Lapack* operator->() const { return &routines_; }

 private:
  static inline std::mutex mutex;
  static inline int users = 0;
  static inline int outer_threads = 1;
  const Lapack& routines_;
};

int lapack_int(Index size) {
  require(size <= std::numeric_limits<int>::max(), "a matrix is too large for LAPACK");
  return static_cast<int>(size);
}

/// Asks a routine for its best workspace, then runs it. Returns its `info`.
int with_workspace(const auto& routine) {
  int info = 0;
  int size = -1;
  double best = 0;
  routine(&best, &size, &info);
  size = lapack_int(static_cast<Index>(best));
  Matrix work = Matrix::uninitialised(1, size);
  routine(work.data(), &size, &info);
  return info;
}

Eigenpair solve_eigenproblem(Matrix square, bool with_vector) {
  const int n = lapack_int(square.rows());
  Vector real_parts(n);
  Vector imaginary_parts(n);
  Matrix vectors(with_vector ? n : 1, n);
  const SerialLapack routines;
  const int info = with_workspace([&](double* work, const int* size, int* status) {
    routines->dgeev("N", with_vector ? "V" : "N", &n, square.data(), &n, real_parts.data(),
                    imaginary_parts.data(), nullptr, &n, vectors.data(), &n, work, size, status);
  });
  if (info != 0) throw NumericalFailure("the eigenvalues of a matrix did not converge");

  // Of a conjugate pair, this keeps the first, whose vector is in its own row and the next.
  Index top = 0;
  const auto value = [&](Index i) { return std::complex(real_parts[i], imaginary_parts[i]); };
  for (Index i = 1; i < n; ++i) {
    if (std::abs(value(i)) > std::abs(value(top))) top = i;
  }
  Eigenpair pair{value(top), {}};
  for (Index i = 0; with_vector && i < n; ++i) {
    pair.row_vector.emplace_back(vectors(top, i), pair.value.imag() > 0 ? vectors(top + 1, i) : 0);
  }
  return pair;
}

bool cholesky_in_place(View matrix) {
  const int n = lapack_int(matrix.rows);
  const int stride = lapack_int(matrix.stride);
  int info = 0;
  SerialLapack()->dpotrf("U", &n, matrix.data, &stride, &info);
  return info == 0;
}

bool solve_by_lu_in_place(View symmetric, View sides) {
  const int n = lapack_int(symmetric.rows);
  const int matrix_stride = lapack_int(symmetric.stride);
  const int count = lapack_int(sides.rows);
  const int stride = lapack_int(sides.stride);
  std::vector<int> pivots(n);
  int info = 0;
  SerialLapack()->dgesv(&n, &count, symmetric.data, &matrix_stride, pivots.data(), sides.data,
                        &stride, &info);
  return info == 0;
}

std::optional<Svd> svd_of(Matrix square, bool by_division) {
  const int n = lapack_int(square.rows());
  lapack_int(5 * square.size() + 8 * square.rows());  // dgesdd's workspace
  // Job "O" leaves LAPACK's U, which is our right factor, in place of the input.
  Svd result{Matrix::uninitialised(n, n), Vector(n), std::move(square)};
  std::vector<int> integer_work(8 * result.values.size());
  const SerialLapack routines;
  const int info = with_workspace([&](double* work, const int* size, int* status) {
    if (by_division) {
      routines->dgesdd("O", &n, &n, result.right.data(), &n, result.values.data(), nullptr, &n,
                       result.left.data(), &n, work, size, integer_work.data(), status);
    } else {
      routines->dgesvd("O", "S", &n, &n, result.right.data(), &n, result.values.data(), nullptr, &n,
                       result.left.data(), &n, work, size, status);
    }
  });
  if (info != 0) return std::nullopt;
  result.left = transposed(result.left);
  return result;
}

// The sizes at which a routine takes some tenths of a second, and so is worth interrupting.
constexpr Index slow_spectrum = 700;
constexpr Index slow_factor = 3200;

/// `routine(matrices)`, where the caller may be interrupted meanwhile.
template <class Routine>
auto on_own_thread(const std::shared_ptr<std::array<Matrix, 2>>& matrices, Routine routine) {
  lapack();  // loading it may need this thread
  const auto result = std::make_shared<decltype(routine(*matrices))>();
  run_abandonable([=] { *result = routine(*matrices); });
  return std::move(*result);
}

auto copies_of(ConstView first, ConstView second = {}) {
  return std::make_shared<std::array<Matrix, 2>>(std::array{Matrix(first), Matrix(second)});
}

}  // namespace

bool cholesky(View matrix) {
  if (matrix.rows < slow_factor) return cholesky_in_place(matrix);
  const auto copies = copies_of(matrix);
  const bool succeeded = on_own_thread(copies, [](auto& own) { return cholesky_in_place(own[0]); });
  copy(copies->front(), matrix);
  return succeeded;
}

void solve_lower(ConstView lower, View sides) {
  Vector known(sides.rows);
  for (Index i = 0; i < lower.rows; ++i) {
    dot_rows(sides.slice_cols(0, i), lower.row(i).first(i), known);
    for (Index s = 0; s < sides.rows; ++s) sides(s, i) = (sides(s, i) - known[s]) / lower(i, i);
  }
}

void solve_many_lower(ConstView lower, View sides) {
  const int n = lapack_int(lower.rows), count = lapack_int(sides.rows);
  const int stride = lapack_int(lower.stride), sides_stride = lapack_int(sides.stride);
  int info = 0;
  SerialLapack()->dtrtrs("U", "T", "N", &n, &count, lower.data, &stride, sides.data, &sides_stride,
                         &info);
}

// Gram-Schmidt on Gaussian rows gives that distribution.
Matrix random_orthogonal(Index size, Random& random) {
  Matrix rows(size, size);
  for (Index r = 0; r < size; ++r) {
    checkpoint();
    for (double& value : rows.row(r)) value = random.normal();
    orthonormalise(rows, r);
  }
  return rows;
}

void solve_lower_transposed(ConstView lower, View sides) {
  for (Index i = lower.rows - 1; i >= 0; --i) {
    for (Index s = 0; s < sides.rows; ++s) {
      sides(s, i) /= lower(i, i);
      add_scaled(-sides(s, i), lower.row(i).first(i), sides.row(s).first(i));
    }
  }
}

bool solve_symmetric_by_lu(View symmetric, View sides) {
  if (symmetric.rows < slow_factor) return solve_by_lu_in_place(symmetric, sides);
  const auto copies = copies_of(symmetric, sides);
  const bool succeeded =
      on_own_thread(copies, [](auto& own) { return solve_by_lu_in_place(own[0], own[1]); });
  copy(copies->back(), sides);
  return succeeded;
}

double orthonormalise(View rows, Index last) {
  const auto row = rows.row(last);
  Vector overlaps(last);
  for (int pass = 0; pass < 2; ++pass) {
    dot_rows(rows.slice_rows(0, last), row, overlaps);
    scale(-1, overlaps);
    add_rows(rows.slice_rows(0, last), overlaps, row, row);
  }
  const double length = norm(row);
  if (length > 0) scale(1 / length, row);
  return length;
}

Svd svd(ConstView square) {
  // Divide and conquer fails now and then on clustered values; QR iteration is slower but sure.
  for (const bool by_division : {true, false}) {
    const auto attempt = [=](auto& own) { return svd_of(std::move(own[0]), by_division); };
    std::optional<Svd> result = square.rows < slow_spectrum
                                    ? attempt(*copies_of(square))
                                    : on_own_thread(copies_of(square), attempt);
    if (result) return *std::move(result);
  }
  throw NumericalFailure("the singular values of a matrix did not converge");
}

Eigenpair dominant_eigenpair(Matrix square) { return solve_eigenproblem(std::move(square), true); }

double largest_eigenvalue_modulus(Matrix square) {
  if (square.rows() < slow_spectrum)
    return std::abs(solve_eigenproblem(std::move(square), false).value);
  return on_own_thread(copies_of(square), [](auto& own) {
    return std::abs(solve_eigenproblem(std::move(own[0]), false).value);
  });
}

}  // namespace millpond
