#pragma once

#include <span>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// The next-symbol accuracy from `split` on, of n-gram models counted before it. Entry k is for
/// contexts of up to k symbols, backing off to the longest that was seen.
Vector ngram_accuracies(std::span<const double> symbols, Index split);

}  // namespace millpond
