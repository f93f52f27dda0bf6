#include "base/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/control_group.hpp"

namespace millpond {

double memory_limit_bytes() {
  double limit = real(sysconf(_SC_PHYS_PAGES)) * real(sysconf(_SC_PAGESIZE));
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0) {
    limit = std::min(limit, real(address_space.rlim_cur));
  }
  static const double of_group = GroupLimits::read().memory_bytes;
  return std::min(limit, of_group);
}

}  // namespace millpond
