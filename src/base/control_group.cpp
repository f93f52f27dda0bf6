#include "base/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <string>

#include "base/checks.hpp"

namespace millpond {
namespace {

/// "max" and −1 mean no limit, as does a file that is not there.
double limit_in(std::istream&& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : infinity;
}

/// Version 2 has the quota and its period in one file, and version 1 in two.
double cores_in(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : infinity;
}

}  // namespace

GroupLimits GroupLimits::read(const std::filesystem::path& root) {
  GroupLimits limits{infinity, infinity};
  // A line is "number:controllers:path". Version 2 lists no controllers, and has a single mount.
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    // In a container the mount may start at the group itself, so its top counts too.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    for (const auto& part : std::filesystem::path(path)) {
      group /= part.relative_path();
      limits.memory_bytes =
          std::min({limits.memory_bytes, limit_in(std::ifstream(group / "memory.max")),
                    limit_in(std::ifstream(group / "memory.limit_in_bytes"))});
      limits.cores = std::min(limits.cores, cores_in(group));
    }
  }
  return limits;
}

}  // namespace millpond
