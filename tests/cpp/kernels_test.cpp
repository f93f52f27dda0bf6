// Every kernel, on every instruction set that this processor has, against a plain scalar twin.

#include "base/kernels/kernels.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "base/sparse_product.hpp"
#include "base/vector_ops.hpp"
#include "support.hpp"

namespace millpond::testing {
namespace {

using Real = long double;
using kernels::Quantity;

class Kernels : public ::testing::TestWithParam<const kernels::Table*> {};
INSTANTIATE_TEST_SUITE_P(Each, Kernels,
                         ::testing::ValuesIn(kernels::supported().begin(),
                                             kernels::supported().end()),
                         [](const auto& set) { return set.param->name; });

Real scalar_activation(std::string_view name, Real x) {
  const auto sigmoid = [](Real v) { return 1 / (1 + std::exp(-v)); };
  const Real softplus = std::max(x, 0.0L) + std::log1p(std::exp(-std::abs(x)));
  const Real ramp = std::clamp((x + 3) / 6, 0.0L, 1.0L);
  const Real s = x / (1 + std::abs(x));
  if (name == "monotonic_swish")
    return scalar_activation("swish", std::max<Real>(x, -1.2784645427610738 / 0.6));
  if (name == "logish") return x * std::log1p(sigmoid(x));
  if (name == "swish") return x * sigmoid(0.6 * x);
  if (name == "gelu") return x * std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2;
  if (name == "pflu") return x / 2 * (1 + x / std::sqrt(1 + x * x));
  if (name == "mish") return x * std::tanh(softplus);
  if (name == "mishra") return (s * s + s) / 2;
  if (name == "hard_swish") return x * ramp;
  if (name == "shifted_tanh") return std::tanh(x + 1);
  if (name == "softplus") return softplus;
  if (name == "hard_tanh") return std::clamp(x, -1.0L, 1.0L);
  if (name == "leaky_relu") return std::max(0.01 * x, x);
  if (name == "sigmoid") return sigmoid(x);
  if (name == "selu")
    return 1.0507009873554805L * (x > 0 ? x : 1.6732632423543772L * std::expm1(x));
  if (name == "rrelu") return std::max(11 * x / 48, x);
  if (name == "hard_sigmoid") return ramp;
  if (name == "tanh") return std::tanh(x);
  if (name == "relu") return std::max(x, 0.0L);
  if (name == "sin") return std::sin(x);
  if (name == "rational") return x / (1 + 0.3 * x * x);
  return x;
}

Matrix evaluated(const kernels::Table& table, const Activation& f, Quantity quantity,
                 const Matrix& x) {
  Matrix y(x.rows(), x.cols());
  table.evaluate(f.curve(), quantity, x.data(), x.size(), y.data());
  return y;
}

TEST_P(Kernels, ActivationsAreRightToRounding) {
  Matrix x = random_matrix(1, 4001);
  for (Index i = 0; i < x.cols(); ++i) x(0, i) *= std::pow(3.0, real(i % 12 - 5));
  for (const std::string_view name : Activation::names()) {
    const Matrix y = evaluated(*GetParam(), name, Quantity::value, x);
    for (Index i = 0; i < x.cols(); ++i) {
      const Real exact = scalar_activation(name, x(0, i));
      ASSERT_LE(std::abs(y(0, i) - exact), 1e-15 * (1 + std::abs(exact)))
          << name << " at " << x(0, i);
    }
  }
}

TEST_P(Kernels, DerivativesMatchDifferencesAndNanStaysNan) {
  const Matrix x{{-7.3, -2.5, -1.7, -0.4, 0.2, 0.9, 2.2, 3.6, 11, not_a_number}};
  constexpr Real h = 1e-4L;
  for (const std::string_view name : Activation::names()) {
    const Matrix first = evaluated(*GetParam(), name, Quantity::first_derivative, x);
    const Matrix second = evaluated(*GetParam(), name, Quantity::second_derivative, x);
    const Matrix curvature = evaluated(*GetParam(), name, Quantity::curvature, x);
    for (Index i = 0; i + 1 < x.cols(); ++i) {
      const auto at = [&](Real offset) { return scalar_activation(name, x(0, i) + offset); };
      EXPECT_NEAR(first(0, i), (at(h) - at(-h)) / (2 * h), 1e-7) << name;
      EXPECT_NEAR(second(0, i), (at(h) - 2 * at(0) + at(-h)) / (h * h), 1e-7) << name;
      EXPECT_NEAR(curvature(0, i),
                  std::abs(second(0, i)) / std::pow(1 + std::pow(first(0, i), 2), 1.5), 1e-15);
    }
    for (const Matrix& y :
         {first, second, curvature, evaluated(*GetParam(), name, Quantity::value, x)}) {
      EXPECT_TRUE(std::isnan(y(0, x.cols() - 1))) << name;
    }
  }
}

TEST_P(Kernels, DenseProducts) {
  for (const Index cols : {1, 7, 16, 75}) {
    for (const Index rows : {1, 2, 3, 21}) {
      const Matrix a = random_matrix(rows, cols + 3), x = random_matrix(1, cols),
                   f = random_matrix(1, rows, 1);
      Matrix dots(1, rows), sums(1, cols), plain_dots(1, rows), plain_sums = x;
      GetParam()->dot_rows(a.data(), rows, cols, a.cols(), x.data(), dots.data());
      GetParam()->add_rows(a.data(), rows, cols, a.cols(), f.data(), x.data(), sums.data());
      for (Index r = 0; r < rows; ++r) {
        for (Index c = 0; c < cols; ++c) {
          plain_dots(0, r) += a(r, c) * x(0, c);
          plain_sums(0, c) += a(r, c) * f(0, r);
        }
      }
      EXPECT_LT(largest_difference(dots, plain_dots), 1e-14);
      EXPECT_LT(largest_difference(sums, plain_sums), 1e-14);
    }
  }
}

Matrix plain_product(ConstView a, ConstView b) {
  Matrix product(a.rows, b.cols);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < b.cols; ++j) {
      for (Index k = 0; k < a.cols; ++k) product(i, j) += a(i, k) * b(k, j);
    }
  }
  return product;
}

TEST_P(Kernels, GramInPartsAndQrInGroups) {
  constexpr Index size = 3 * kernels::strip_cols, rows = 37;
  for (const Index cols : {1, 9, 24, 61}) {
    const Matrix a = random_matrix(rows, cols);
    Matrix gram(size, size), upper(size, size), packed(rows, size),
        records(size, kernels::reflection_record);
    GetParam()->pack(a.data(), rows, cols, cols, packed.data());
    for (Index part = 0; part < 2; ++part)
      GetParam()->add_to_gram({packed.data(), rows, cols, gram.data(), size}, part, 2);
    for (Index twice = 0; twice < 2; ++twice) {
      const kernels::Block block{packed.data(), rows, cols, upper.data(), size};
      const Index split = std::min(cols, kernels::strip_cols);
      GetParam()->pack(a.data(), rows, cols, cols, packed.data());
      GetParam()->reflect(block, records.data(), 0, split, 0, cols);
      if (split < cols) GetParam()->reflect(block, records.data(), split, cols, split, cols);
    }
    const Matrix expected = plain_product(transposed(a), a),
                 from_qr = plain_product(transposed(upper), upper);
    for (Index i = 0; i < cols; ++i) {
      for (Index j = 0; j <= i; ++j) {
        ASSERT_NEAR(gram(i, j), expected(i, j), 1e-13);
        ASSERT_NEAR(from_qr(i, j), 2 * expected(i, j), 1e-12);
        ASSERT_TRUE(i == j || upper(i, j) == 0);
      }
    }
  }
}

TEST_P(Kernels, MultiplyGivesOneAnswerForAnyNumberOfRows) {
  const Matrix a = random_matrix(19, 21), b = random_matrix(21, 56), zeros(1, 56);
  Matrix whole(19, 56), last(1, 56);
  GetParam()->multiply({a.data(), 19, 21, 21, b.data(), 56, zeros.data(), whole.data(), 56});
  GetParam()->multiply({a.data(), 1, 21, 21, b.data(), 56, zeros.data(), last.data(), 56});
  EXPECT_LT(largest_difference(whole, plain_product(a, b)), 1e-14);
  EXPECT_EQ(Matrix(whole.slice_rows(0, 1)), last);
}

TEST_P(Kernels, Gradients) {
  const Matrix a = random_matrix(14, 21), weights = random_matrix(4, 24);
  Matrix sums(4, 32);
  GetParam()->add_gradients({a.data(), 14, 21, 21, 4, weights.data(), 24, sums.data(), 32});
  const Matrix residuals = plain_product(weights.view().slice_cols(0, 21), transposed(a));
  EXPECT_LT(largest_difference(sums.view().slice_cols(0, 21), plain_product(residuals, a)), 1e-13);
  EXPECT_NEAR(sums(3, 31), plain_product(residuals, transposed(residuals))(3, 3), 1e-13);
}

TEST_P(Kernels, SymmetricUpdate) {
  constexpr Index size = 24;
  const Matrix a = random_matrix(size, size), updates = random_matrix(2, size),
               x = random_matrix(size, 1);
  Matrix p = plain_product(a, transposed(a)), expected = p, y(size, 1);
  add_scaled(-2, plain_product(transposed(updates), updates), expected);
  scale(0.5, expected);
  GetParam()->update_symmetric(p.data(), size, 0.5, updates.data(), x.data(), y.data());
  EXPECT_LT(largest_difference(y, plain_product(expected, x)), 1e-13);
  EXPECT_LT(largest_difference(p.slice_rows(size - 1, 1), expected.slice_rows(size - 1, 1)), 1e-14);
}

TEST_P(Kernels, ExtendProducts) {
  Matrix rows = random_matrix(18, 10 + 10 + 3 + 1), expected = rows;
  const Integers first_taps{0, 7};
  GetParam()->extend_products(rows.data(), 18, rows.cols(), 10, first_taps.data(), 2);
  for (Index t = 0; t < 18; ++t) {
    for (Index k = 0; k < 10; ++k) expected(t, 10 + k) = expected(t, 0) * expected(t, k);
    for (Index k = 7; k < 10; ++k) expected(t, 13 + k) = expected(t, 1) * expected(t, k);
  }
  EXPECT_EQ(rows, expected);
}

TEST_P(Kernels, RandomRampAndSquare) {
  const Matrix x(1, 21, -1.0);
  Matrix y = x, squares = x;
  GetParam()->random_ramp(Activation("rrelu").curve(), (std::uint64_t{7} << 32) + 5, x.data(), 21,
                          y.data());
  GetParam()->square(y.data(), 21, squares.data());
  for (std::uint32_t i = 0; i < 21; ++i) {
    std::uint32_t hash = 5 + i * 0x9e3779b9;
    hash = (hash ^ hash >> 16) * 0x85ebca6b + 7;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    const double uniform = static_cast<std::int32_t>(hash) * 0x1p-32 + 0.5;
    EXPECT_NEAR(y(0, i), -std::lerp(1.0 / 8, 1.0 / 3, uniform), 2e-16);
    EXPECT_EQ(squares(0, i), y(0, i) * y(0, i));
  }
}

TEST_P(Kernels, NoiseAndLevels) {
  const auto uniform = [](std::uint32_t place) {
    std::uint32_t hash = 5 + place * 0x9e3779b9;
    hash = (hash ^ hash >> 16) * 0x85ebca6b + 7;
    return ((hash ^ hash >> 13) * 0xc2b2ae35 >> 1 | 1) * 0x1p-31;
  };
  Matrix y(1, 56, 1.0);
  GetParam()->add_noise((std::uint64_t{7} << 32) + 5, 2, 56, y.data());
  Matrix levels = y;
  GetParam()->round_to_levels(-1, 2, 0.5, 56, levels.data());
  for (std::uint32_t i = 0; i < 56; ++i) {
    const std::uint32_t pair = i / 32 * 32 + i % 16;
    const auto normals = std::polar(std::sqrt(-2 * std::log(uniform(pair))),
                                    2 * std::numbers::pi * uniform(pair + 16));
    EXPECT_NEAR(y(0, i), 1 + 2 * (i % 32 < 16 ? normals.imag() : normals.real()), 1e-5);
    EXPECT_EQ(levels(0, i), std::clamp(std::round(2 * y(0, i)) / 2, -1.0, 2.0));
  }
}

std::vector<float> random_floats(Index count) {
  const Matrix numbers = random_matrix(1, count);
  return {numbers.begin(), numbers.end()};
}

TEST_P(Kernels, ScaleAndItsProbes) {
  constexpr Index steps = 30, lag = 3, probes = 24, units = kernels::scale_units;
  const auto pool = random_floats(2 * kernels::scale_steps + 1000);
  const float *inputs = pool.data(), *input_weights = &pool[200], *recurrent = &pool[300];
  const float *bias = &pool[400], *weights = &pool[500], *thresholds = &pool[800];
  auto states = random_floats((lag + steps) * units);
  const float* const first = &states[lag * units];
  GetParam()->run_scale(
      {steps, lag, 2, inputs, input_weights, recurrent, bias, &states[lag * units]});
  for (Index i = 0; i < steps * units; ++i) {
    const Index t = i / units, unit = i % units;
    double sum = bias[unit] + inputs[t] * input_weights[unit] +
                 inputs[kernels::scale_steps + t] * input_weights[units + unit];
    for (Index j = 0; j < units; ++j) sum += recurrent[j * units + unit] * states[t * units + j];
    EXPECT_NEAR(first[i], sum / std::hypot(1, sum), 1e-5);
  }

  std::vector<float> tallies(kernels::tallies * probes);
  for (const Index part : {0, 1}) {
    GetParam()->probe_states({first + part * steps / 2 * units, steps / 2, probes, weights,
                              thresholds, bias, tallies.data()});
  }
  Matrix wanted(kernels::tallies, probes);
  for (Index t = 0; t < steps; ++t) {
    Vector leads;
    for (Index p = 0; p < probes; ++p) {
      double value = -thresholds[p];
      for (Index j = 0; j < units; ++j) value += weights[j * probes + p] * first[t * units + j];
      wanted(1, p) += wanted(0, p) += value > 0 ? 1 : 0;
      wanted(2, p) += std::max(value, 0.0);
      wanted(3, p) = value > 0 ? wanted(3, p) + 1 : 0;
      wanted(4, p) = std::max(wanted(4, p), wanted(3, p));
      leads.push_back(value + bias[p]);
    }
    for (Index p = 0; p < units; ++p)
      ++wanted(5, std::ranges::max({p, p + units, p + 2 * units}, {},
                                   [&](Index k) { return leads[k]; }));
  }
  for (Index i = 0; i < wanted.size(); ++i) EXPECT_NEAR(tallies[i], wanted.data()[i], 1e-3);
}

TEST_P(Kernels, NearestNeighboursOutsideAStretch) {
  constexpr Index size = kernels::point_size, each = kernels::panel_points, count = 7;
  const auto pool = random_floats((4 * each + count) * size);
  const float* const points = &pool[4 * each * size];
  std::vector<float> panels(4 * kernels::panel_size), squares(count);
  Vector wanted(count, infinity);
  for (Index k = 0; k < 4 * each; ++k) {
    float* const column = &panels[k / each * kernels::panel_size + k % each];
    Vector sums(count);
    for (Index j = 0; j < size; ++j) {
      const float value = pool[k * size + j];
      column[j * each] = 2 * value;
      column[size * each] -= value * value;
      for (Index i = 0; i < count; ++i) sums[i] += std::pow(points[i * size + j] - value, 2);
    }
    for (Index i = 0; k / each != 1 && i < count; ++i) wanted[i] = std::min(wanted[i], sums[i]);
  }
  GetParam()->find_nearest({points, count, panels.data(), 0, 1, 2, 4, squares.data()});
  for (Index i = 0; i < count; ++i) EXPECT_NEAR(squares[i], wanted[i], 1e-4);
}

TEST_P(Kernels, SparseProductInEachLayout) {
  for (const auto& [units, topology] : {std::pair<Index, Topology>{53, Topology::random},
                                        {53, Topology::erdos_renyi},
                                        {70'001, Topology::erdos_renyi}}) {
    const SparseMatrix a =
        Esn({.units = units, .spectral_radius = std::nullopt, .degree = 3, .topology = topology})
            .weights(1)
            .recurrent;
    Matrix work = random_matrix(3, SparseProduct::guarded_size(units));
    const auto x = SparseProduct::inside_guards(work.row(0));
    Matrix expected(work.slice_rows(1, 1).slice_cols(0, units));
    for (Index r = 0; r < units; ++r) {
      for (Index k = a.starts[r]; k < a.starts[r + 1]; ++k)
        expected(0, r) += a.values[k] * x[a.columns[k]];
    }
    const SparseProduct product(a);
    EXPECT_EQ(product.windows().count > 0, topology == Topology::random);
    GetParam()->add_sparse_product(product.slices(), x.data(), work.row(1).data(),
                                   work.row(2).data());
    EXPECT_LT(largest_difference(work.slice_rows(1, 1).slice_cols(0, units), expected), 1e-14);
  }
}

TEST_P(Kernels, LayerAndLeak) {
  constexpr Index units = 56;
  const SparseMatrix a = Esn({.units = units}).weights(1).recurrent;
  const SparseProduct product(a);
  const Matrix w = random_matrix(2, units), input{{0.3, -0.8}}, start = random_matrix(1, units),
               rates(1, units, 0.25);
  Matrix guarded = random_matrix(1, SparseProduct::guarded_size(units)), sums(1, units),
         y(1, units);
  const auto x = SparseProduct::inside_guards(guarded);
  const Activation f("mish(bound=1)");
  GetParam()->apply_layer(f.curve(), {units, start.data(), 2, input.data(), w.data(),
                                      product.windows(), x.data(), sums.data(), y.data()});
  GetParam()->leak(rates.data(), x.data(), units, y.data());
  const Matrix dense = a.to_dense();
  for (Index i = 0; i < units; ++i) {
    double sum = start(0, i) + 0.3 * w(0, i) - 0.8 * w(1, i);
    for (Index j = 0; j < units; ++j) sum += dense(i, j) * x[j];
    EXPECT_NEAR(sums(0, i), sum, 1e-14);
    EXPECT_NEAR(y(0, i), 0.75 * x[i] + 0.25 * scalar_activation("mish", std::clamp(sum, -1.0, 1.0)),
                1e-14);
  }
}

TEST_P(Kernels, ListedRowsAndThresholdUnits) {
  constexpr Index size = 88;
  const Matrix a = random_matrix(6, size), scales(1, size, 2.0);
  Matrix drive(a.slice_rows(0, 1)), out(4, size);
  const Integers rows{5, 3, 4};
  Integers active(size + kernels::slice_rows), expected;
  GetParam()->sum_listed_rows(a.data(), size, size, rows.data(), 2, 3, &out(0, 0));
  active.resize(GetParam()->fire({size, drive.data(), scales.data(), &out(0, 0), a.row(1).data(),
                                  a.row(2).data(), 0.5, 0.25, &out(1, 0), &out(2, 0), &out(3, 0),
                                  active.data()}));
  for (std::int32_t i = 0; i < size; ++i) {
    const double margin = a(0, i) / 2 - (a(5, i) + a(3, i) - a(4, i)) - a(1, i);
    const double spike = margin + a(2, i) >= 0 ? 1 : 0;
    EXPECT_EQ(column_of(out, i),
              (Vector{a(5, i) + a(3, i) - a(4, i), a(1, i) + 0.5 * (spike - 0.25), margin, spike}));
    if (spike == 1) expected.push_back(i);
  }
  EXPECT_EQ(active, expected);
  EXPECT_EQ(drive, Matrix(1, size));
}

TEST_P(Kernels, HarmonicPowers) {
  constexpr Index harmonics = 20;
  const Matrix angles = random_matrix(1, 45);
  Vector scratch(2 * kernels::widest_vector * harmonics), powers(harmonics);
  GetParam()->harmonic_powers(angles.data(), angles.size(), harmonics, scratch.data(),
                              powers.data());
  for (Index k = 0; k < harmonics; ++k) {
    std::complex<double> sum;
    for (const double angle : angles) sum += std::polar(1.0, real(k + 1) * angle);
    EXPECT_NEAR(powers[k], std::norm(sum), 1e-10);
  }
}

}  // namespace
}  // namespace millpond::testing
