#pragma once

#include "base/kernels/floats.hpp"

// The small reservoirs of a Multiscale, and what is done with their states.

namespace millpond::kernels::MILLPOND_SET {

/// start + Σ factors[j] · rows[j], as two interleaved chains.
MILLPOND_INLINE Singles weigh_units(const Singles (&rows)[scale_units], const float* factors,
                                    Singles start) {
  Singles odd = rows[1] * factors[1];
  start = times_plus(rows[0], all_of(factors[0]), start);
  unrolled<scale_units / 2 - 1>([&](Size i) {
    start = times_plus(rows[2 * i + 2], all_of(factors[2 * i + 2]), start);
    odd = times_plus(rows[2 * i + 3], all_of(factors[2 * i + 3]), odd);
  });
  return start + odd;
}

[[gnu::flatten]] inline void run_scale(const ScaleSteps& given) {
  constexpr Size parts = scale_units / float_width;
  const ScaleSteps scale = given;  // a copy, which stores cannot alias
  Singles recurrent[parts][scale_units];
  unrolled<parts * scale_units>(
      [&](Size i) { recurrent[i % parts][i / parts] = load(scale.recurrent + i * float_width); });
  for (Size t = 0; t < scale.count; ++t) {
    float* const state = scale.states + t * scale_units;
    unrolled<parts>([&](Size part) {
      Singles sum = load(scale.bias + part * float_width);
      for (Size tap = 0; tap < scale.taps; ++tap) {
        sum = times_plus(load(scale.input_weights + tap * scale_units + part * float_width),
                         all_of(scale.inputs[tap * scale_steps + t]), sum);
      }
      sum = weigh_units(recurrent[part], state - scale.lag * scale_units, sum);
      store(sum / root_of(times_plus(sum, sum, all_of(1))), state + part * float_width);
    });
  }
}

/// One vector of probes, at `place` among them. It also keeps their values.
MILLPOND_INLINE void follow_probes(const Probing& given, Size place, float* values) {
  Singles weights[scale_units];
  unrolled<scale_units>(
      [&](Size j) { weights[j] = load(given.weights + j * given.probes + place); });
  float* const tallies = given.tallies + place;
  const auto tally = [&](Tally which) { return tallies + static_cast<Size>(which) * given.probes; };
  const Singles start = -load(given.thresholds + place), zero{}, one = all_of(1);
  Singles above = load(tally(Tally::above)), since = load(tally(Tally::since)),
          excess = load(tally(Tally::excess)), run = load(tally(Tally::run)),
          longest = load(tally(Tally::longest));
  const float* const states = given.states;
  for (Size t = 0, count = given.count; t < count; ++t) {
    const Singles value = weigh_units(weights, states + t * scale_units, start);
    store(value, values + t * float_width);
    const auto is_above = value > zero;
    above += is_above ? one : zero;
    since += above;
    excess += is_above ? value : zero;
    run = is_above ? run + one : zero;
    longest = larger(longest, run);
  }
  store(above, tally(Tally::above));
  store(since, tally(Tally::since));
  store(excess, tally(Tally::excess));
  store(run, tally(Tally::run));
  store(longest, tally(Tally::longest));
}

[[gnu::flatten]] inline void probe_states(const Probing& given) {
  const Size rivals = given.probes / scale_units;
  float values[most_rivals][scale_steps * float_width];
  Singles best[scale_steps];
  for (Size lane = 0; lane < scale_units; lane += float_width) {
    for (Size k = 0; k < rivals; ++k) {
      const Size place = k * scale_units + lane;
      follow_probes(given, place, values[k]);
      const Singles head_start = load(given.head_starts + place);
      for (Size t = 0; t < given.count; ++t) {
        const Singles value = load(values[k] + t * float_width) + head_start;
        best[t] = k == 0 ? value : larger(best[t], value);
      }
    }
    for (Size k = 0; k < rivals; ++k) {
      const Size place = k * scale_units + lane;
      const Singles head_start = load(given.head_starts + place);
      decltype(head_start > head_start) wins{};
      for (Size t = 0; t < given.count; ++t)
        wins -= load(values[k] + t * float_width) + head_start == best[t];
      float* const tally = given.tallies + static_cast<Size>(Tally::wins) * given.probes + place;
      store(load(tally) + __builtin_convertvector(wins, Singles), tally);
    }
  }
}

/// `Count` points at once, against panels `first` to `end`. Raises `most`, lane by lane, to 2 x·p −
/// |p|².
template <Size Count>
MILLPOND_INLINE void raise_closeness(const Neighbours& given, const float* points, Size first,
                                     Size end, float* most) {
  for (Size place = first * panel_points; place < end * panel_points; place += 2 * float_width) {
    const float* const panel =
        given.panels + place / panel_points * panel_size + place % panel_points;
    Singles sums[Count][2];
    unrolled<2 * Count>([&](Size i) {
      sums[i / 2][i % 2] = load(panel + point_size * panel_points + i % 2 * float_width);
    });
#pragma GCC unroll 2
    for (Size j = 0; j < point_size; ++j) {
      const Singles pair[] = {load(panel + j * panel_points),
                              load(panel + j * panel_points + float_width)};
      unrolled<2 * Count>([&](Size i) {
        sums[i / 2][i % 2] =
            times_plus(pair[i % 2], all_of(points[i / 2 * point_size + j]), sums[i / 2][i % 2]);
      });
    }
    unrolled<Count>([&](Size i) {
      float* const own = most + i * float_width;
      store(larger(larger(sums[i][0], sums[i][1]), load(own)), own);
    });
  }
}

template <Size Count>
MILLPOND_INLINE void nearest_of(const Neighbours& given, Size first) {
  const float* const points = given.points + first * point_size;
  float closeness[Count * float_width];
  for (float& value : closeness) value = -__builtin_inff();
  raise_closeness<Count>(given, points, given.first, given.skip_first, closeness);
  raise_closeness<Count>(given, points, given.skip_end, given.end, closeness);
  for (Size i = 0; i < Count; ++i) {
    float best = -__builtin_inff(), square = 0;
    for (Size lane = 0; lane < float_width; ++lane)
      best = closeness[i * float_width + lane] > best ? closeness[i * float_width + lane] : best;
    for (Size j = 0; j < point_size; ++j)
      square += points[i * point_size + j] * points[i * point_size + j];
    given.squares[first + i] = square - best;
  }
}

[[gnu::flatten]] inline void find_nearest(const Neighbours& given) {
  constexpr Size together = 5;
  Size first = 0;
  for (; first + together <= given.count; first += together) nearest_of<together>(given, first);
  for (; first < given.count; ++first) nearest_of<1>(given, first);
}

}  // namespace millpond::kernels::MILLPOND_SET
