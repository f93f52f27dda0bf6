#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The vector kernels. They take plain arrays and know nothing of models. per_instruction_set.cpp
// is compiled once for each instruction set, and one table of its functions is chosen at run time.

namespace millpond::kernels {

using Size = std::ptrdiff_t;

inline constexpr Size slice_rows = 8;
inline constexpr Size gram_depth = 256;
inline constexpr Size strip_cols = 24;
inline constexpr Size reflection_record = 10;
inline constexpr Size piece_terms = 6;
inline constexpr Size widest_vector = 8;

/// A sparse matrix in slices of `slice_rows` rows. Slice s holds depths[s] groups of values, one
/// for each of its rows. Exactly one of the three lists of columns is given.
struct Slices {
  Size count;
  const std::int32_t* depths;
  const double* values;
  /// The first of the adjacent columns that each group reads. The rows are in their own order.
  const std::int32_t* window_starts;
  /// A column for each value. Row r is then at sorted_positions[r].
  const std::uint16_t* narrow_columns;
  const std::uint32_t* wide_columns;
  const std::uint32_t* sorted_positions;
};

enum class Shape {
  identity,
  tanh,
  sigmoid,
  swish,
  logish,
  gelu,
  pflu,
  mish,
  mishra,
  hard_swish,
  hard_sigmoid,
  softplus,
  leaky_relu,
  selu,
  sin,
  rational,
  pieces,
};

/// The function shape(clamp(x, low, high)). For Shape::pieces, `parameters` holds `piece_terms`
/// coefficients for each of some equal parts of [low, high], in rising powers of the distance
/// from the part's middle.
struct Curve {
  Shape shape;
  double low;
  double high;
  const double* parameters;
  Size parameter_count;
};

inline constexpr double least_random_slope = 1.0 / 8;
inline constexpr double most_random_slope = 1.0 / 3;

enum class Quantity { value, first_derivative, second_derivative, curvature };

/// sums = start + W input + A x, and y = f(sums), over `size` units in whole slices.
struct Layer {
  Size size;
  const double* start;  ///< May be `sums`.
  Size inputs;
  const double* input;
  const double* input_weights;  ///< A row of `size` for each input.
  Slices windows;               ///< A, if it is laid out in windows. Otherwise it is left out.
  const double* x;
  double* sums;
  double* y;
};

/// Threshold units, over `size` of them in whole slices. margin = drive / scale − inhibition −
/// threshold, and a unit spikes where margin + input ≥ 0. The drive is then set to zero.
struct Population {
  Size size;
  double* drive;
  const double* scales;
  const double* inhibition;
  const double* thresholds;
  const double* input;
  double rate;
  double target;
  double* next_thresholds;  ///< Unless null, gets threshold + rate (spike − target).
  double* margins;
  double* spikes;
  std::int32_t* active;  ///< Gets the units that spiked, and up to a slice of junk after them.
};

/// Packed rows, and the square matrix that they go into. That is padded to `strip_cols`.
struct Block {
  double* packed;
  Size count;
  Size cols;
  double* square;
  Size stride;
};

/// out[t][j] = start[j] + Σ_i factors[t][i] matrix[i][j], summed in order of i for any `count`.
struct Product {
  const double* factors;
  Size count;
  Size depth;
  Size factors_stride;
  const double* matrix;
  Size cols;  ///< Whole slices; also the stride of `matrix`.
  const double* start;
  double* out;
  Size out_stride;
};

/// For each output and row, with r = row · weights[output]: adds r · row to sums[output], and r² to
/// the last number of sums[output]. The rows of `weights` and `sums` are padded to whole slices.
struct Gradients {
  const double* rows;
  Size count;
  Size cols;
  Size stride;
  Size outputs;
  const double* weights;
  Size weights_stride;
  double* sums;
  Size sums_stride;
};

inline constexpr Size scale_units = 8;
inline constexpr Size scale_steps = 64;

/// Up to `scale_steps` steps of x ← f(A x(t − lag) + W u + b), with f(s) = s / √(1 + s²).
struct ScaleSteps {
  Size count;
  Size lag;
  Size taps;
  const float* inputs;         ///< A row of `scale_steps` for each tap.
  const float* input_weights;  ///< A row of `scale_units` for each tap.
  const float* recurrent;      ///< Row j is what unit j gives to the others.
  const float* bias;
  float* states;  ///< A row for each step. The `lag` rows before the first are read.
};

/// What is counted of a probe: steps above its threshold; the sum of that count over the steps; the
/// sum of its excess; its present and longest run above; and steps at which it leads its rivals.
enum class Tally { above, since, excess, run, longest, wins };
inline constexpr Size tallies = 6;
inline constexpr Size most_rivals = 8;

/// Each probe is a weighted sum of a scale's units. Those a multiple of `scale_units` apart are
/// rivals, which compete with their excess plus a head start.
struct Probing {
  const float* states;
  Size count;  ///< Up to `scale_steps`.
  Size probes;
  const float* weights;  ///< A row of `probes` for each unit.
  const float* thresholds;
  const float* head_starts;
  float* tallies;  ///< A row of `probes` for each, to add to.
};

inline constexpr Size point_size = 16;
inline constexpr Size panel_points = 16;
inline constexpr Size panel_size = (point_size + 1) * panel_points;

/// A panel has a column for each of its points p: 2 p, and then −|p|².
struct Neighbours {
  const float* points;
  Size count;
  const float* panels;
  /// The panels to search, less those from `skip_first` up to `skip_end`, which lie among them.
  Size first;
  Size skip_first;
  Size skip_end;
  Size end;
  float* squares;  ///< Gets each point's squared distance to the nearest, to rounding.
};

struct Table {
  const char* name;

  /// out[i] = Σ_j matrix[i·stride + j] x[j]
  void (*dot_rows)(const double* matrix, Size rows, Size cols, Size stride, const double* x,
                   double* out);
  /// out[j] = start[j] + Σ_i factors[i] matrix[i·stride + j]
  void (*add_rows)(const double* matrix, Size rows, Size cols, Size stride, const double* factors,
                   const double* start, double* out);
  /// sums += A x. `sums` and `scratch` hold whole slices, and windows may overhang x.
  void (*add_sparse_product)(const Slices& matrix, const double* x, double* sums, double* scratch);
  void (*multiply)(const Product& given);

  void (*add_gradients)(const Gradients& given);

  /// Lays rows out for a Block. `packed` holds `count` rows of whole slices.
  void (*pack)(const double* rows, Size count, Size cols, Size stride, double* packed);

  /// Adds rowsᵀ rows to the lower triangle of the square: share `part` of `parts`.
  void (*add_to_gram)(const Block& block, Size part, Size parts);

  /// Householder QR of the square, which is upper triangular, on top of the rows. Applies
  /// reflections `first` to `end` to columns `from` to `to`, and finds those that lie among these
  /// columns. Each has `reflection_record` numbers in `records`. Bounds are whole strips, or
  /// `cols`.
  void (*reflect)(const Block& block, double* records, Size first, Size end, Size from, Size to);

  /// P ← scale P − u uᵀ − v vᵀ, where `updates` holds u and then v; and y = P x. P is symmetric, of
  /// whole slices, and only its lower triangle and its diagonal blocks of a slice are kept.
  void (*update_symmetric)(double* matrix, Size size, double scale, const double* updates,
                           const double* x, double* y);

  /// `y` may be `x`. The curvature is |f″| / (1 + f′²)^1.5.
  void (*evaluate)(const Curve& f, Quantity quantity, const double* x, Size count, double* y);
  void (*apply_layer)(const Curve& f, const Layer& layer);
  /// y = max(v, s v) for v = clamp(x, low, high), where s is uniform between the random slopes: a
  /// hash of `key` and the place.
  void (*random_ramp)(const Curve& f, std::uint64_t key, const double* x, Size count, double* y);

  /// y += deviation · z, where z is standard normal, to float32's precision: a hash of `key` and
  /// the place. Over whole slices.
  void (*add_noise)(std::uint64_t key, double deviation, Size count, double* y);
  /// Rounds y to the nearest of low, low + step, ... high. Over whole slices.
  void (*round_to_levels)(double low, double high, double step, Size count, double* y);

  void (*square)(const double* x, Size count, double* y);

  /// After the first `taps` numbers of each row, appends row[p] · row[k] for each p below `parents`
  /// and each k from first_taps[p] up to `taps`.
  void (*extend_products)(double* rows, Size count, Size stride, Size taps,
                          const std::int32_t* first_taps, Size parents);

  /// next = (1 − rates) previous + rates next, over whole slices.
  void (*leak)(const double* rates, const double* previous, Size count, double* next);

  /// The sum of the first `added` listed rows less the rest of `count`, over whole slices of
  /// columns.
  void (*sum_listed_rows)(const double* matrix, Size cols, Size stride, const std::int32_t* rows,
                          Size added, Size count, double* out);
  /// Returns the number of spikes.
  Size (*fire)(const Population& given);

  void (*run_scale)(const ScaleSteps& given);
  void (*probe_states)(const Probing& given);
  void (*find_nearest)(const Neighbours& given);

  /// powers[k] = |Σ_i exp(√−1 (k + 1) angles[i])|², for k below `harmonics`. `scratch` holds
  /// 2 · `widest_vector` · `harmonics` numbers.
  void (*harmonic_powers)(const double* angles, Size count, Size harmonics, double* scratch,
                          double* powers);
};

/// The tables that this processor can run, best first.
std::span<const Table* const> supported();

inline const Table& active() {
  static const Table& best = *supported().front();
  return best;
}

}  // namespace millpond::kernels
