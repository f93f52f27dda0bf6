#include "parts/esn/topology.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/linalg.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"

namespace millpond {
namespace {

void require_room(double connections) {
  constexpr double numbers_per_connection = 4;  // rows and slices, each with its indices
  require_memory(numbers_per_connection * connections, "a reservoir of ", std::round(connections),
                 " connections");
}

SparseMatrix independent_pairs(Index units, double probability, bool binary, Random& random) {
  require_room(std::min(probability, 1.0) * real(units) * real(units));
  SparseMatrix matrix;
  for (Index row = 0; row < units; ++row) {
    checkpoint();
    for (Index c = random.failures(probability); c < units; c += 1 + random.failures(probability)) {
      matrix.add(c, binary ? 1 : random.uniform(-1, 1));
    }
    matrix.end_row();
  }
  return matrix;
}

/// Each group of rows draws its own offsets, and row r then reads the units at r + offset.
SparseMatrix shared_offsets(Index units, double degree, Random& random) {
  require_room(std::min(degree, real(units)) * real(units));
  // With few groups the graph could fall apart, and small products are quick in any layout.
  const Index group = units < 4 * kernels::slice_rows ? 1 : kernels::slice_rows;
  const auto connections_before = [&](Index groups) {
    return Index{std::lround(std::min(degree, real(units)) * real(groups))};
  };
  std::vector<Index> offsets(units);
  std::ranges::iota(offsets, 0);
  SparseMatrix matrix;
  for (Index first = 0; first < units; first += group) {
    checkpoint();
    const Index count = connections_before(first / group + 1) - connections_before(first / group);
    for (Index k = 0; k < count; ++k) std::swap(offsets[k], offsets[k + random.below(units - k)]);
    for (Index row = first; row < std::min(first + group, units); ++row) {
      for (Index k = 0; k < count; ++k)
        matrix.add((row + offsets[k]) % units, random.uniform(-1, 1));
      matrix.end_row();
    }
  }
  return matrix;
}

SparseMatrix chain(const EsnOptions& options) {
  constexpr double jump_weight = 0.5;
  const Index units = options.units;
  const Index jump = options.jump;
  const bool jumps = options.topology == Topology::cycle_jumps;
  require(!jumps || jump < units, "jump must be less than the ", units, " units, got ", jump);
  const bool jumps_close = units % jump == 0;
  SparseMatrix matrix;
  for (Index unit = 0; unit < units; ++unit) {
    if (unit > 0 || options.topology != Topology::delay_line)
      matrix.add((unit + units - 1) % units, 1);
    if (jumps && unit % jump == 0) {
      if (unit > 0 || jumps_close) matrix.add((unit + units - jump) % units, jump_weight);
      if (unit + jump <= units) matrix.add((unit + jump) % units, jump_weight);
    }
    matrix.end_row();
  }
  return matrix;
}

SparseMatrix small_world(const EsnOptions& options, Random& random) {
  const Index units = options.units;
  const auto degree = static_cast<Index>(std::min(std::ceil(options.degree), real(units - 1)));
  require_room(real(degree) * real(units));
  SparseMatrix matrix;
  std::vector<Index> sources(degree);
  for (Index unit = 0; unit < units; ++unit) {
    checkpoint();
    for (Index k = 0; k < degree; ++k) {
      sources[k] = (unit + units + (k % 2 == 0 ? -1 : 1) * (k / 2 + 1)) % units;
    }
    for (Index& source : sources) {
      if (random.uniform() >= options.rewiring) continue;
      const Index other = random.below(units);
      if (other != unit && !std::ranges::contains(sources, other)) source = other;
    }
    for (const Index source : sources) matrix.add(source, random.uniform(-1, 1));
    matrix.end_row();
  }
  return matrix;
}

SparseMatrix draw(const EsnOptions& options) {
  Random random(options.seed, Purpose::recurrent_weights);
  switch (options.topology) {
    case Topology::random:
      return shared_offsets(options.units, options.degree, random);
    case Topology::erdos_renyi:
    case Topology::binary:
      return independent_pairs(options.units, options.degree / real(options.units),
                               options.topology == Topology::binary, random);
    case Topology::dense:
      return independent_pairs(options.units, 1, false, random);
    case Topology::orthogonal:
      require_room(real(options.units) * real(options.units));
      return SparseMatrix::from_dense(random_orthogonal(options.units, random));
    case Topology::small_world:
      return small_world(options, random);
    default:
      return chain(options);
  }
}

/// Sweeps and searches scale one draw many times, so each thread remembers its last answer.
double radius_of_draw(const EsnOptions& options, const SparseMatrix& drawn) {
  if (options.topology == Topology::orthogonal || options.topology == Topology::delay_line)
    return 1;
  const std::tuple draw_key{options.topology, options.units,    options.degree,
                            options.jump,     options.rewiring, options.seed};
  thread_local std::remove_const_t<decltype(draw_key)> known_key;
  thread_local double known_radius = 0;
  if (draw_key != known_key) {
    known_radius = spectral_radius(drawn);
    known_key = draw_key;
  }
  return known_radius;
}

}  // namespace

SparseMatrix scaled_recurrent_weights(const EsnOptions& options) {
  if (options.spectral_radius == 0) return {Integers(options.units + 1), {}, {}};
  SparseMatrix matrix = options.recurrent_weights ? *options.recurrent_weights : draw(options);
  if (!options.spectral_radius) return matrix;

  constexpr double most_weight_per_radius = 50;
  const double radius =
      options.recurrent_weights ? spectral_radius(matrix) : radius_of_draw(options, matrix);
  const bool would_be_huge = std::ranges::any_of(matrix.values, [&](double weight) {
    return std::abs(weight) > most_weight_per_radius * radius;
  });
  if (radius == 0 || (would_be_huge && !options.recurrent_weights)) {
    throw NumericalFailure(
        concat("the recurrent weights have almost no loops (their spectral radius is ", radius,
               "), so they cannot be scaled to spectral_radius ", *options.spectral_radius,
               "; use a higher degree, more units or another seed"));
  }
  scale(*options.spectral_radius / radius, matrix.values);
  return matrix;
}

}  // namespace millpond
