#include <numbers>

#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/systems/options.hpp"

namespace millpond::systems {
namespace {

/// φ_k(z) = Σ_j z^j / (j + k)!, by its series where the closed form would cancel.
double phi(int k, double z) {
  if (std::abs(z) > 1) return k == 0 ? std::exp(z) : (phi(k - 1, z) - 1 / std::tgamma(k)) / z;
  double sum = 0;
  for (int j = 20; j >= 0; --j) sum = sum * z + 1 / std::tgamma(j + k + 1);
  return sum;
}

/// u_t = −u u_x − u_xx − u_xxxx in Fourier modes, by the exponential Runge-Kutta method of Cox and
/// Matthews (2002). A spectrum is the mean, then a cosine and a sine coefficient for each mode
/// below the Nyquist one. At the usual sizes, a matrix product is as quick a transform as any.
class SpectralFlow {
 public:
  SpectralFlow(const KuramotoSivashinskyOptions& options, double step,
               std::span<const double> field)
      : terms_(options.points - 1 + options.points % 2),
        basis_(terms_, options.points),
        wavenumbers_(terms_),
        factors_(6, terms_),
        work_(8, terms_),
        zeros_(options.points),
        field_(options.points),
        spectrum_(terms_) {
    for (Index i = 0; i < terms_; ++i) {
      const Index mode = (i + 1) / 2;
      for (Index j = 0; j < options.points; ++j) {
        const double angle =
            2 * std::numbers::pi * real(mode * j % options.points) / real(options.points);
        basis_(i, j) = i > 0 && i % 2 == 0 ? std::sin(angle) : std::cos(angle);
      }
      const double k = wavenumbers_[i] = 2 * std::numbers::pi * real(mode) / options.length;
      const double z = step * (k * k - k * k * k * k);
      const Vector factors{std::exp(z),
                           std::exp(z / 2),
                           step / 2 * phi(1, z / 2),
                           step * (phi(1, z) - 3 * phi(2, z) + 4 * phi(3, z)),
                           step * (2 * phi(2, z) - 4 * phi(3, z)),
                           step * (4 * phi(3, z) - phi(2, z))};
      copy(as_column(factors), factors_.view().slice_cols(i, 1));
    }
    dot_rows(basis_, field, spectrum_);
    scale(2 / real(options.points), spectrum_);
    spectrum_[0] /= 2;
  }

  void read(std::span<double> field) const { add_rows(basis_, spectrum_, zeros_, field); }

  void advance() {
    enum { whole, half, half_weight, first_weight, middle_weight, last_weight };
    const auto a = work_.row(0), b = work_.row(1), c = work_.row(2);
    const auto at_start = work_.row(3), at_a = work_.row(4), at_b = work_.row(5),
               at_c = work_.row(6);
    const Matrix& f = factors_;
    nonlinear_term(spectrum_, at_start);
    for (Index i = 0; i < terms_; ++i)
      a[i] = f(half, i) * spectrum_[i] + f(half_weight, i) * at_start[i];
    nonlinear_term(a, at_a);
    for (Index i = 0; i < terms_; ++i)
      b[i] = f(half, i) * spectrum_[i] + f(half_weight, i) * at_a[i];
    nonlinear_term(b, at_b);
    for (Index i = 0; i < terms_; ++i)
      c[i] = f(half, i) * a[i] + f(half_weight, i) * (2 * at_b[i] - at_start[i]);
    nonlinear_term(c, at_c);
    for (Index i = 0; i < terms_; ++i) {
      spectrum_[i] = f(whole, i) * spectrum_[i] + f(first_weight, i) * at_start[i] +
                     f(middle_weight, i) * (at_a[i] + at_b[i]) + f(last_weight, i) * at_c[i];
    }
  }

 private:
  /// The spectrum of −(u²)_x / 2.
  void nonlinear_term(std::span<const double> spectrum, std::span<double> result) {
    const auto sums = work_.row(7);
    add_rows(basis_, spectrum, zeros_, field_);
    for (double& value : field_) value *= value;
    dot_rows(basis_, field_, sums);
    for (Index i = 1; i < terms_; i += 2) {
      const double factor = wavenumbers_[i] / real(field_.size());
      result[i] = -factor * sums[i + 1];
      result[i + 1] = factor * sums[i];
    }
  }

  Index terms_;
  Matrix basis_;
  Vector wavenumbers_;
  Matrix factors_;
  Matrix work_;
  Vector zeros_;
  Vector field_;
  Vector spectrum_;
};

}  // namespace

void list_fields(KuramotoSivashinskyOptions& options, Fields& fields) {
  fields("dt", options.dt, Range{1e-3, 1000});
  fields("seed", options.seed);
  fields("length", options.length, Range::above(0));
  fields("points", options.points, Range::count(4, 4096));
  fields.optional("initial", options.initial);
}

Matrix kuramoto_sivashinsky(Index steps, const KuramotoSivashinskyOptions& options) {
  constexpr double longest_step = 0.125;
  constexpr double transient = 500;
  checked(options);
  Matrix rows = empty_trajectory(steps, options.points);
  Vector start(options.points);
  Random random(options.seed, Purpose::trajectory);
  for (double& value : start) value = 0.3 * random.normal();
  const double mean = Moments(start).mean();  // which the equation conserves
  for (double& value : start) value -= mean;
  start = options.initial.value_or(start);
  require_channels("initial", as_row(start), options.points);

  const auto substeps = static_cast<Index>(std::ceil(options.dt / longest_step));
  SpectralFlow flow(options, options.dt / real(substeps), start);
  for (Index t = options.initial ? 0 : -static_cast<Index>(transient / options.dt); t < steps;
       ++t) {
    if (t >= 0) flow.read(rows.row(t));
    in_pieces(substeps, 1, [&](Index, Index) { flow.advance(); });
  }
  return require_bounded(std::move(rows));
}

}  // namespace millpond::systems
