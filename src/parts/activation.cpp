#include "millpond/parts/activation.hpp"

#include <algorithm>
#include <charconv>

#include "base/fields.hpp"
#include "base/kernels/kernels.hpp"
#include "millpond/base/random.hpp"

namespace millpond {
namespace {

using kernels::Quantity;
using kernels::Shape;

struct Parameter {
  std::string_view name;
  double default_value;
  Range range = {};
};

struct Entry {
  std::string_view name;
  Shape shape;
  std::vector<Parameter> parameters = {};
  double low = -infinity;
  double high = infinity;
  double fixed_parameter = 0;  // for a shape whose parameter this name does not offer
};

const std::vector<Entry>& catalogue() {
  const Parameter beta{"beta", 0.6, Range::above(0, 1e6)};
  static const std::vector<Entry> entries{
      {"logish", Shape::logish},
      {"swish", Shape::swish, {beta}},
      {"gelu", Shape::gelu},
      {"pflu", Shape::pflu},
      {"mish", Shape::mish},
      {"mishra", Shape::mishra},
      {"hard_swish", Shape::hard_swish},
      {"shifted_tanh", Shape::tanh, {{"shift", 1}}},
      {"monotonic_swish", Shape::swish, {beta}},
      {"softplus", Shape::softplus},
      {"hard_tanh", Shape::identity, {}, -1, 1},
      {"leaky_relu", Shape::leaky_relu, {{"slope", 0.01, {-1, 1}}}},
      {"sigmoid", Shape::sigmoid},
      {"selu", Shape::selu},
      {.name = "rrelu",
       .shape = Shape::leaky_relu,
       .fixed_parameter = (kernels::least_random_slope + kernels::most_random_slope) / 2},
      {"hard_sigmoid", Shape::hard_sigmoid},
      {"tanh", Shape::tanh},
      {"relu", Shape::identity, {}, 0},
      {"sin", Shape::sin},
      {"identity", Shape::identity},
      {"rational",
       Shape::rational,
       {{"a1", 1},
        {"a2", 0},
        {"a3", 0},
        {"b2", 0.3, Range::at_least(0)},
        {"b4", 0, Range::at_least(0)}}},
      {"custom", Shape::pieces},
  };
  return entries;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// The parameters in "name(key=number, ...)".
Value parse_parameters(std::string_view whole) {
  const auto require_form = [&](bool holds) {
    require(holds, "an activation is written like 'swish(beta=0.6, bound=5)', got '", whole, "'");
  };
  Value parameters;
  std::string_view rest = trimmed(whole);
  if (!rest.contains('(')) return parameters;
  require_form(rest.ends_with(')'));
  rest.remove_suffix(1);
  rest = trimmed(rest.substr(rest.find('(') + 1));
  while (!rest.empty()) {
    const std::string_view item = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(item.size() + 1, rest.size()));
    const size_t equals = item.find('=');
    require_form(equals != std::string_view::npos);
    const std::string_view key = trimmed(item.substr(0, equals));
    const std::string_view digits = trimmed(item.substr(equals + 1));
    double number = 0;
    const auto parsed = std::from_chars(digits.begin(), digits.end(), number);
    require_form(parsed.ec == std::errc() && parsed.ptr == digits.end() && !parameters.find(key));
    parameters.set(key, number);
  }
  return parameters;
}

void require_same_length(std::span<const double> x, std::span<double> y) {
  require(x.size() == y.size(), "x and y must have one length, got ", x.size(), " and ", y.size());
}

void evaluate(const Activation& f, Quantity quantity, std::span<const double> x,
              std::span<double> y) {
  require_same_length(x, y);
  kernels::active().evaluate(f.curve(), quantity, x.data(), std::ssize(x), y.data());
}

}  // namespace

Activation::Activation(std::string_view text)
    : Activation(trimmed(text.substr(0, text.find('('))), parse_parameters(text)) {}

Activation::Activation(std::string_view name, const Value& parameters)
    : entry_(find_name("activation", name, names())) {
  const Entry& entry = catalogue()[entry_];
  Fields fields(parameters);
  for (const Parameter& parameter : entry.parameters) {
    fields(parameter.name, parameters_.emplace_back(parameter.default_value), parameter.range);
  }
  fields.optional("bound", bound_, Range::above(0));
  fields.finish(concat("parameter of ", name));
  if (parameters_.empty()) parameters_.push_back(entry.fixed_parameter);

  constexpr double swish_minimum = -1.2784645427610738;
  low_ = name == "monotonic_swish" ? swish_minimum / parameters_[0] : entry.low;
  low_ = std::max(low_, -bound_.value_or(infinity));
  high_ = std::min(entry.high, bound_.value_or(infinity));
}

Activation::Activation(double low, double high, Vector coefficients)
    : entry_(std::ssize(catalogue()) - 1),
      parameters_(std::move(coefficients)),
      low_(low),
      high_(high) {
  label_ = catalogue().back().name;
  require(high - low >= 1e-100 && high - low <= 1e100 && !parameters_.empty() &&
              parameters_.size() % kernels::piece_terms == 0 && all_finite(parameters_),
          "a custom activation needs a range and whole, finite pieces");
}

std::vector<std::string_view> Activation::names() {
  std::vector<std::string_view> names;
  for (const Entry& entry : catalogue()) {
    if (entry.shape != Shape::pieces) names.push_back(entry.name);
  }
  return names;
}

std::vector<std::string_view> Activation::parameter_names() {
  std::vector<std::string_view> names{"bound"};
  for (const Entry& entry : catalogue()) {
    for (const Parameter& parameter : entry.parameters) {
      if (!std::ranges::contains(names, parameter.name)) names.push_back(parameter.name);
    }
  }
  return names;
}

std::string_view Activation::name() const {
  return is_custom() ? std::string_view(label_) : catalogue()[entry_].name;
}

bool Activation::is_custom() const { return catalogue()[entry_].shape == Shape::pieces; }

Activation Activation::named(std::string name) const {
  require(is_custom(), "a built-in activation keeps its name");
  require(!name.empty(), "the name of an activation cannot be empty");
  Activation copy = *this;
  copy.label_ = std::move(name);
  return copy;
}

Value Activation::parameters() const {
  if (is_custom()) return {{"low", low_}, {"high", high_}};
  Value parameters = Value::Map();
  for (size_t i = 0; const Parameter& parameter : catalogue()[entry_].parameters) {
    parameters.set(parameter.name, parameters_[i++]);
  }
  if (bound_) parameters.set("bound", *bound_);
  return parameters;
}

Activation Activation::with(const Value& changes) const {
  if (changes.map().empty()) return *this;
  require(!is_custom(), "the activation '", name(), "' has no parameters to change");
  return {name(), parameters().with(changes)};
}

std::string Activation::to_string() const {
  const std::string listed = parameters().describe();
  if (is_custom() || listed == "{}") return std::string(name());
  return concat(name(), "(", listed.substr(1, listed.size() - 2), ")");
}

kernels::Curve Activation::curve() const {
  return {catalogue()[entry_].shape, low_, high_, parameters_.data(), std::ssize(parameters_)};
}

void Activation::operator()(std::span<const double> x, std::span<double> y) const {
  evaluate(*this, Quantity::value, x, y);
}

void Activation::derivative(std::span<const double> x, std::span<double> y, int order) const {
  require(order == 1 || order == 2, "order must be 1 or 2, got ", order);
  evaluate(*this, order == 1 ? Quantity::first_derivative : Quantity::second_derivative, x, y);
}

void Activation::curvature(std::span<const double> x, std::span<double> y) const {
  evaluate(*this, Quantity::curvature, x, y);
}

double Activation::operator()(double x) const {
  double y = 0;
  (*this)({&x, 1}, {&y, 1});
  return y;
}

double Activation::derivative(double x, int order) const {
  double y = 0;
  derivative({&x, 1}, {&y, 1}, order);
  return y;
}

double Activation::curvature(double x) const {
  double y = 0;
  curvature({&x, 1}, {&y, 1});
  return y;
}

std::pair<double, double> Activation::working_inputs() const {
  const auto end = [&](double bound, double side) {
    const bool levels_off = std::abs((*this)(1e9 * side)) < 1e3;
    return std::isfinite(bound) ? bound : side * (levels_off ? 40 : 4);
  };
  return {end(low_, -1), end(high_, 1)};
}

bool Activation::is_random() const { return catalogue()[entry_].name == "rrelu"; }

void Activation::draw(std::span<const double> x, std::span<double> y, std::int64_t seed,
                      Index step) const {
  if (!is_random()) return (*this)(x, y);
  require_same_length(x, y);
  kernels::active().random_ramp(curve(), draw_key(seed, step), x.data(), std::ssize(x), y.data());
}

// Philox gives the step one key. Drawing every slope from it would cost more than the step.
std::uint64_t Activation::draw_key(std::int64_t seed, Index step) {
  return Random(seed, Purpose::activation_slopes, step).bits();
}

Activation Activation::from_value(const Value& value) {
  if (value.type() != Value::Type::map) return {value.text("activation")};
  if (value["name"].text("name") != "custom") return {value["name"].text(), value.without("name")};
  const Activation custom(value["low"].number(), value["high"].number(),
                          value["coefficients"].numbers());
  const Value* label = value.find("label");
  return label != nullptr ? custom.named(label->text("name")) : custom;
}

Value Activation::to_value() const {
  if (!is_custom()) return to_string();
  return parameters().with({{"name", "custom"}, {"label", name()}, {"coefficients", parameters_}});
}

}  // namespace millpond
