#pragma once

#include <cmath>

#include "base/checks.hpp"

namespace millpond {

/// The most that this process may hold: physical memory, or a lower limit set on the process or
/// on its control group.
double memory_limit_bytes();

/// Throws OutOfMemory if so many doubles cannot fit. `what` names the job for the message.
template <class... Pieces>
void require_memory(double numbers, const Pieces&... what) {
  constexpr double never_refused = 1 << 24;
  const double bytes = numbers * sizeof(double);
  if (bytes < never_refused || bytes <= memory_limit_bytes()) return;
  const auto gigabytes = [](double size) { return std::round(size / 1e8) / 10; };
  throw OutOfMemory(concat(what..., " needs ", gigabytes(bytes), " GB of memory, and only ",
                           gigabytes(memory_limit_bytes()), " GB is allowed here"));
}

}  // namespace millpond
