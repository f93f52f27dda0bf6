#pragma once

#include <filesystem>

namespace millpond {

/// What Linux's control groups allow this process, as under Docker, systemd or Slurm. Each is the
/// least over its group and that group's ancestors, and infinite if there is no limit.
struct GroupLimits {
  double memory_bytes;
  double cores;

  /// `root` stands for / in tests.
  static GroupLimits read(const std::filesystem::path& root = "/");
};

}  // namespace millpond
