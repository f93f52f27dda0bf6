#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "millpond/base/value.hpp"

namespace millpond {

namespace kernels {
struct Curve;
}

/// An activation function as data: a name, parameters and a bound. With a bound B, f(x) becomes
/// f(clamp(x, −B, B)). Values are within 1e-15, absolute plus relative, and NaN stays NaN.
///
///     Activation f("swish(beta=0.6, bound=5)");
///     Activation g("swish", {{"beta", 0.6}, {"bound", 5}});
class Activation {
 public:
  Activation(std::string_view text = "tanh");
  Activation(const char* text) : Activation(std::string_view(text)) {}
  Activation(std::string_view name, const Value& parameters);

  /// Fits piecewise polynomials to `function` on [low, high]; inputs outside are clamped. The
  /// result is data like any other activation, and `function` is not called again. Throws, saying
  /// where, if the fit is off by more than `tolerance` times the function's largest value.
  static Activation from_function(const std::function<double(double)>& function, double low,
                                  double high, double tolerance = 1e-10);

  /// A smooth curve through noisy measurements, in any order; inputs beyond them are clamped. The
  /// data set how smooth it is. Pairs with a NaN, and lone readings far off the curve, are left
  /// out.
  static Activation from_samples(std::span<const double> x, std::span<const double> y);

  /// A copy of one of those two, which tables, plots and files call by this name.
  Activation named(std::string name) const;

  /// The built-in names. The first 16 are those of the activation study, in the order of its table.
  static std::vector<std::string_view> names();

  /// The parameters of all of them, and "bound".
  static std::vector<std::string_view> parameter_names();

  /// A built-in name, the one given to `named`, or "custom".
  std::string_view name() const;
  bool is_custom() const;
  /// Every parameter by name, and the bound if there is one.
  Value parameters() const;
  /// A copy with some parameters, or the bound, changed.
  Activation with(const Value& changes) const;
  /// The text form, which reads back exactly; or a custom function's name.
  std::string to_string() const;

  double operator()(double x) const;
  /// `order` is 1 or 2. Derivatives are 0 outside the bound, and one-sided at a kink.
  double derivative(double x, int order = 1) const;
  /// |f″| / (1 + f′²)^1.5
  double curvature(double x) const;

  // The same for many points. `x` and `y` have one length; they may be one array.
  void operator()(std::span<const double> x, std::span<double> y) const;
  void derivative(std::span<const double> x, std::span<double> y, int order = 1) const;
  void curvature(std::span<const double> x, std::span<double> y) const;

  /// The inputs over which it varies. On a side where it grows without end, they stop at ±4.
  std::pair<double, double> working_inputs() const;

  /// True of rrelu. Inside a reservoir its slope is drawn anew at every evaluation; the calls
  /// above use the mean slope.
  bool is_random() const;
  /// As `operator()`, with the slopes drawn for this seed and step.
  void draw(std::span<const double> x, std::span<double> y, std::int64_t seed, Index step) const;

  /// Reads the text form, or a map with "name" and the parameters.
  static Activation from_value(const Value& value);
  Value to_value() const;
  bool operator==(const Activation&) const = default;

  /// For the library's own kernels. It points into this object.
  kernels::Curve curve() const;
  /// For them too: what `draw` makes the slopes of this step from.
  static std::uint64_t draw_key(std::int64_t seed, Index step);

 private:
  Activation(double low, double high, Vector coefficients);

  Index entry_ = 0;  // in the catalogue
  Vector parameters_;
  std::optional<double> bound_;
  double low_ = 0;
  double high_ = 0;
  std::string label_;
};

}  // namespace millpond
