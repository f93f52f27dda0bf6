#pragma once

namespace millpond {

/// The LAPACK routines that the library calls, with Fortran's conventions and 32-bit integers.
/// Only linalg.cpp uses them.
struct Lapack {
  using Text = const char*;
  using Int = const int*;
  using In = const double*;
  using Out = double*;

  void (*dpotrf)(Text uplo, Int n, Out a, Int lda, int* info);
  void (*dtrtrs)(Text uplo, Text trans, Text diag, Int n, Int nrhs, In a, Int lda, Out b, Int ldb,
                 int* info);
  void (*dgesv)(Int n, Int nrhs, Out a, Int lda, int* pivots, Out b, Int ldb, int* info);

  void (*dgesdd)(Text jobz, Int m, Int n, Out a, Int lda, Out s, Out u, Int ldu, Out vt, Int ldvt,
                 Out work, Int lwork, int* iwork, int* info);
  void (*dgesvd)(Text jobu, Text jobvt, Int m, Int n, Out a, Int lda, Out s, Out u, Int ldu, Out vt,
                 Int ldvt, Out work, Int lwork, int* info);
  void (*dgeev)(Text jobvl, Text jobvr, Int n, Out a, Int lda, Out wr, Out wi, Out vl, Int ldvl,
                Out vr, Int ldvr, Out work, Int lwork, int* info);

  // Null where the library is not OpenBLAS.
  int (*get_threads)();
  void (*set_threads)(int);
};

/// Defined by whoever links the library: the C++ build binds OpenBLAS, and the Python module
/// borrows SciPy's at the first call.
const Lapack& lapack();

}  // namespace millpond
