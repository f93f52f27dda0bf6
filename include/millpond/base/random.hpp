#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// Seeds run from 0 to 2^63 - 1.
using Seed = std::int64_t;

/// What a stream is for. Each purpose has its own stream, so that changing one part of a model
/// leaves the draws of every other part alone. The numbers are part of what a seed means.
enum class Purpose : std::uint64_t {
  recurrent_weights = 1,
  input_weights = 2,
  bias = 3,
  activation_slopes = 4,
  training_noise = 5,
  trajectory = 6,
  start_vector = 7,
  trial = 8,
  search = 9,
  member = 10,
  thresholds = 11,
  inhibitory_weights = 12,
  membrane_noise = 13,
  growth = 14,
  symbols = 15,
  perturbation = 16,
  sketch = 17,
  sample_paths = 18,
  state_noise = 19,
  output_weights = 20,
  lesion = 21,
};

/// A counter-based random stream: Philox 4x64-10 with the key (seed, purpose) and the counter
/// (n, 0, 0, index) for n = 1, 2, ... It gives the same numbers with every standard library.
class Random {
 public:
  Random(Seed seed, Purpose purpose, Index index = 0)
      : key_{static_cast<std::uint64_t>(seed), static_cast<std::uint64_t>(purpose)},
        index_(index) {}

  std::uint64_t bits() {
    if (used_ == block_.size()) refill();
    return block_[used_++];
  }
  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// Uniform on 0 ... count - 1.
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }
  double normal();
  /// 0 ... count - 1, in a random order.
  std::vector<Index> shuffled(Index count);
  /// The number of failures before the next success, where each try succeeds with `probability`.
  Index failures(double probability);

 private:
  void refill();

  std::array<std::uint64_t, 2> key_;
  std::uint64_t index_;
  std::uint64_t counter_ = 0;
  std::array<std::uint64_t, 4> block_{};
  size_t used_ = block_.size();
  std::optional<double> spare_normal_;
};

/// An independent seed for the `index`-th trial, member or the like.
Seed derive_seed(Seed seed, Purpose purpose, Index index);

}  // namespace millpond
