#include "base/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace millpond {

double memory_limit_bytes() {
  double limit = real(sysconf(_SC_PHYS_PAGES)) * real(sysconf(_SC_PAGESIZE));
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0) {
    limit = std::min(limit, real(address_space.rlim_cur));
  }
  double group_limit = 0;
  if (std::ifstream("/sys/fs/cgroup/memory.max") >> group_limit) {
    limit = std::min(limit, group_limit);
  }
  return limit;
}

}  // namespace millpond
