#include <dlfcn.h>

#include <atomic>

#include "base/lapack.hpp"
#include "common.hpp"

namespace millpond {
namespace {

namespace nb = nanobind;

/// Takes the routines from the table that SciPy publishes for compiled extensions.
Lapack borrow_from_scipy() {
  const nb::module_ module = nb::module_::import_("scipy.linalg.cython_lapack");
  const nb::object table = module.attr("__pyx_capi__");
  const auto borrow = [&]<class Routine>(const char* name, Routine& routine) {
    const auto capsule = nb::cast<nb::capsule>(table[name]);
    // The capsule's name is the C signature.
    if (!std::string_view(capsule.name()).contains(", int *")) {
      throw std::runtime_error(
          "this SciPy's LAPACK uses 64-bit integers; Millpond needs 32-bit ones");
    }
    routine = reinterpret_cast<Routine>(capsule.data());
  };
  Lapack routines{};
  borrow("dpotrf", routines.dpotrf);
  borrow("dtrtrs", routines.dtrtrs);
  borrow("dgesv", routines.dgesv);
  borrow("dgesdd", routines.dgesdd);
  borrow("dgesvd", routines.dgesvd);
  borrow("dgeev", routines.dgeev);

  // dlsym also searches the libraries that the module is linked to. Wheels prefix OpenBLAS's names.
  void* library = dlopen(nb::str(module.attr("__file__")).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  for (const std::string prefix : {"openblas", "scipy_openblas"}) {
    void* get = dlsym(library, (prefix + "_get_num_threads").c_str());
    void* set = dlsym(library, (prefix + "_set_num_threads").c_str());
    if (get == nullptr || set == nullptr) continue;
    routines.get_threads = reinterpret_cast<int (*)()>(get);
    routines.set_threads = reinterpret_cast<void (*)(int)>(set);
  }
  return routines;
}

}  // namespace

// No lock of ours is held while waiting for the GIL, which is what guards the one write.
const Lapack& lapack() {
  static Lapack routines;
  static std::atomic<bool> loaded = false;
  if (!loaded) {
    const nb::gil_scoped_acquire acquire;
    const Lapack borrowed = borrow_from_scipy();
    if (!loaded) routines = borrowed;
    loaded = true;
  }
  return routines;
}

}  // namespace millpond
