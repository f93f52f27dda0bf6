#pragma once

#include "millpond/base/matrix.hpp"

/// Sizes past which a request is refused at once. All lie far above real use.
namespace millpond::limits {

inline constexpr Index units = 10'000'000;
inline constexpr Index channels = 100'000;
inline constexpr Index steps = 1'000'000'000;
inline constexpr Index file_bytes = Index{8} << 30;
inline constexpr Index nesting = 64;

}  // namespace millpond::limits
