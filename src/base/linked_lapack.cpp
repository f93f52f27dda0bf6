#include "base/lapack.hpp"

// Fortran passes the length of each character argument after the others.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dpotrf_(const char*, const int*, double*, const int*, int*, unsigned long);
void dtrtrs_(const char*, const char*, const char*, const int*, const int*, const double*,
             const int*, double*, const int*, int*, unsigned long, unsigned long, unsigned long);
void dgesv_(const int*, const int*, double*, const int*, int*, double*, const int*, int*);
void dgesdd_(const char*, const int*, const int*, double*, const int*, double*, double*, const int*,
             double*, const int*, double*, const int*, int*, int*, unsigned long);
void dgesvd_(const char*, const char*, const int*, const int*, double*, const int*, double*,
             double*, const int*, double*, const int*, double*, const int*, int*, unsigned long,
             unsigned long);
void dgeev_(const char*, const char*, const int*, double*, const int*, double*, double*, double*,
            const int*, double*, const int*, double*, const int*, int*, unsigned long,
            unsigned long);
int openblas_get_num_threads();
void openblas_set_num_threads(int);
}
// NOLINTEND(readability-identifier-naming)

namespace millpond {

const Lapack& lapack() {
  static const Lapack routines{
      .dpotrf = [](auto... arguments) { dpotrf_(arguments..., 1); },
      .dtrtrs = [](auto... arguments) { dtrtrs_(arguments..., 1, 1, 1); },
      .dgesv = dgesv_,
      .dgesdd = [](auto... arguments) { dgesdd_(arguments..., 1); },
      .dgesvd = [](auto... arguments) { dgesvd_(arguments..., 1, 1); },
      .dgeev = [](auto... arguments) { dgeev_(arguments..., 1, 1); },
      .get_threads = openblas_get_num_threads,
      .set_threads = openblas_set_num_threads,
  };
  return routines;
}

}  // namespace millpond
