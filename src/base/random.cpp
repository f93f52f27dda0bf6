#include "millpond/base/random.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace millpond {

void Random::refill() {
  using Wide = __uint128_t;
  std::array<std::uint64_t, 4> words{++counter_, 0, 0, index_};
  auto key = key_;
  for (int round = 0; round < 10; ++round) {
    const Wide first = Wide{0xD2E7470EE14C6C93} * words[0];
    const Wide second = Wide{0xCA5A826395121157} * words[2];
    words = {static_cast<std::uint64_t>(second >> 64) ^ words[1] ^ key[0],
             static_cast<std::uint64_t>(second),
             static_cast<std::uint64_t>(first >> 64) ^ words[3] ^ key[1],
             static_cast<std::uint64_t>(first)};
    key[0] += 0x9E3779B97F4A7C15;
    key[1] += 0xBB67AE8584CAA73B;
  }
  block_ = words;
  used_ = 0;
}

double Random::normal() {
  if (spare_normal_) return *std::exchange(spare_normal_, std::nullopt);
  while (true) {  // Marsaglia's polar method
    const double x = uniform(-1, 1);
    const double y = uniform(-1, 1);
    const double square = x * x + y * y;
    if (square >= 1) continue;
    const double factor = std::sqrt(-2 * std::log(square) / square);
    spare_normal_ = y * factor;
    return x * factor;
  }
}

std::vector<Index> Random::shuffled(Index count) {
  std::vector<Index> order(count);
  std::ranges::iota(order, 0);
  for (Index i = 0; i < count; ++i) std::swap(order[i], order[i + below(count - i)]);
  return order;
}

Index Random::failures(double probability) {
  constexpr double never = 1e18;
  if (probability >= 1) return 0;
  if (probability <= 0) return static_cast<Index>(never);
  return static_cast<Index>(std::min(std::log(uniform()) / std::log1p(-probability), never));
}

Seed derive_seed(Seed seed, Purpose purpose, Index index) {
  return static_cast<Seed>(Random(seed, purpose, index).bits() >> 1);
}

}  // namespace millpond
