#include <vector>

#include "base/kernels/kernels.hpp"

namespace millpond::kernels {

extern const Table baseline_table;
#ifdef __x86_64__
extern const Table avx2_table;
extern const Table avx512_table;
#endif

std::span<const Table* const> supported() {
  static const std::vector<const Table*> tables = [] {
    std::vector<const Table*> found;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
      found.push_back(&avx512_table);
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      found.push_back(&avx2_table);
    }
#endif
    found.push_back(&baseline_table);
    return found;
  }();
  return tables;
}

}  // namespace millpond::kernels
