#include "millpond/experiments/papers.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "experiments/papers/protocols.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/tasks/forecaster.hpp"

namespace millpond::papers {
namespace {

Value spaced(double from, double to, Index count) {
  return {{"from", from}, {"to", to}, {"count", count}};
}

Study activations(bool) {
  return {.trials = 50,
          .measures = {"curvature", "entropy", "histogram"},
          .protocol = "tutorial",
          .grid = {{"activation", list_of(printed_horizons(), &PrintedHorizon::activation)},
                   {"solver", Value::List{"normal", "stable"}}}};
}

Study tanh_inputs(bool) {
  return {.trials = 50,
          .measures = {"histogram"},
          .protocol = "tutorial",
          .settings = {{"activation", "tanh"}}};
}

Study against_size(const char* activation, const char* parameter, const Value& values, bool full) {
  return {.trials = full ? 50 : 30,
          .protocol = "tutorial",
          .settings = {{"activation", activation}},
          .grid = {{"units", spaced(10, 1000, full ? 50 : 12)}, {parameter, values}}};
}

Study swish(bool full) {
  return against_size("swish", "beta", spaced(0.01, 1, full ? 50 : 12), full);
}
Study shifted_tanh(bool full) {
  return against_size("shifted_tanh", "shift", spaced(-3, 3, full ? 25 : 13), full);
}

/// The 16 functions, then 25 values of β, then 25 shifts.
Study against_measure(const char* measure) {
  Value::List functions = list_of(printed_horizons(), &PrintedHorizon::activation).list();
  for (Index i = 0; i < 25; ++i)
    functions.emplace_back(concat("swish(beta=", real(1000 + 4125 * i) / 1e5, ")"));
  for (Index i = 0; i < 25; ++i)
    functions.emplace_back(concat("shifted_tanh(shift=", real(i - 12) / 4, ")"));
  return {.trials = 50,
          .measures = {measure},
          .protocol = "tutorial",
          .grid = {{"activation", functions}}};
}

Study activation_search(bool full) {
  const Value no_bias{{"bias_scaling", 0}}, no_squares{{"include_squares", false}};
  const Value neither = no_bias.with(no_squares);
  const Value noise{{"state_noise", 1e-3}}, bits{{"state_bits", 8}, {"weight_bits", 8}};
  const auto named = [](const char* name, const Value& settings) {
    return Value{{"name", name}}.with(settings);
  };
  const Value::List cases{named("bias and squares", {}),
                          named("bias", no_squares),
                          named("squares", no_bias),
                          named("neither", neither),
                          named("both; state noise 0.001", noise),
                          named("neither; state noise 0.001", neither.with(noise)),
                          named("both; 8 bits", bits),
                          named("neither; 8 bits", neither.with(bits))};
  return {.experiment = "activation-search",
          .trials = full ? 20 : 4,
          .grid = {{"system", Value::List{"lorenz", "rossler", "mackey_glass", "henon"}},
                   {"case", cases}}};
}

Study with_words(Index trials, const Value& settings, const Value& grid) {
  return {.experiment = "words", .trials = trials, .settings = settings, .grid = grid};
}

Study sorn_thresholds(bool) {
  return with_words(10, {{"n", 8}, {"input_fraction", 0.1}},
                    {{"excitatory", Value::List{100, 200}},
                     {"te_max", Value::List{0.25, 0.5, 0.75}},
                     {"ti_max", Value::List{0.3, 0.5, 0.8, 1.0, 1.4}},
                     {"network", Value::List{"static", "sorn"}}});
}

Study sorn_counting(bool full) {
  return with_words(full ? 20 : 8, {},
                    {{"excitatory", Value::List{100, 200, 400, 800}},
                     {"n", spaced(2, 26, 13)},
                     {"network", Value::List{"static", "sorn"}}});
}

Study sorn_occluder(bool) {
  return with_words(
      10, {{"task", "occluder"}, {"te_max", 0.75}, {"ti_max", 1.4}},
      {{"case", Value::List{{{"name", "static"}, {"network", "static"}},
                            {{"name", "SORN"}, {"network", "sorn"}},
                            {{"name", "SORN, 200,000 steps"}, {"plastic_steps", 200'000}}}}});
}

Value::List rules_left_out() {
  return {{{"name", "all rules"}, {"stdp", true}},
          {{"name", "no STDP"}, {"stdp", false}},
          {{"name", "no normalisation"}, {"normalisation", false}},
          {{"name", "no intrinsic plasticity"}, {"intrinsic_plasticity", false}}};
}

Study sorn_ablations(bool) {
  Value::List cases = rules_left_out();
  cases.push_back({{"name", "delayed inhibition"}, {"delayed_inhibition", true}});
  cases.push_back({{"name", "pruning"}, {"pruning", true}});
  cases.push_back({{"name", "ti_max 1"}, {"ti_max", 1}});
  return with_words(20, {{"n", 12}}, {{"case", cases}});
}

Study sorn_homeostasis(bool) {
  return with_words(10, {{"task", "random_letters"}, {"ti_max", 1}, {"plastic_readout", true}},
                    {{"case", rules_left_out()}});
}

struct Named {
  std::string_view name;
  Study (*make)(bool full);
};

constexpr Named all_studies[] = {
    {"activations", activations},
    {"tanh-inputs", tanh_inputs},
    {"swish", swish},
    {"shifted-tanh", shifted_tanh},
    {"curvature", [](bool) { return against_measure("curvature"); }},
    {"entropy", [](bool) { return against_measure("entropy"); }},
    {"activation-search", activation_search},
    {"sorn-thresholds", sorn_thresholds},
    {"sorn-counting", sorn_counting},
    {"sorn-occluder", sorn_occluder},
    {"sorn-ablations", sorn_ablations},
    {"sorn-homeostasis", sorn_homeostasis},
};

}  // namespace

void list_fields(Options& options, Fields& fields) {
  fields.optional("trials", options.trials, Range::at_least(1));
  fields("seed", options.seed);
  fields("full", options.full);
  fields.optional("protocol", options.protocol);
  fields("settings", options.settings);
}

std::vector<std::string_view> names() {
  std::vector<std::string_view> result;
  for (const Named& named : all_studies) result.push_back(named.name);
  return result;
}

Study study(std::string_view name, const Options& options) {
  Study result =
      all_studies[find_name("experiment of the papers", name, names())].make(options.full);
  result.trials = options.trials.value_or(result.trials);
  result.seed = options.seed;
  require(!options.protocol || result.protocol != "none",
          "only the activation study has protocols");
  result.protocol = options.protocol.value_or(result.protocol);
  for (const auto& [key, value] : options.settings.map("settings")) {
    if (result.grid.find(key) != nullptr) {
      result.grid.set(key, value.type() == Value::Type::list ? value : Value(Value::List{value}));
    } else {
      result.settings.set(key, value);
    }
  }
  return result;
}

std::vector<PrintedHorizon> printed_horizons() {
  return {{"logish", 12.31, 0.268},
          {"swish", 9.63, 0.321},
          {"gelu", 6.99, 0.359},
          {"pflu", 6.51, 0.410},
          {"mish", 6.41, 0.317},
          {"mishra", 6.22, 0.354},
          {"hard_swish", 5.56, 0.211},
          {"shifted_tanh", 10.53, 0.207},
          {"monotonic_swish", 9.29, 0.321},
          {"softplus", 8.64, 0.342},
          {"hard_tanh", 2.46, 0.236},
          {"leaky_relu", 2.32, 0.190},
          {"sigmoid", 2.04, 0.605},
          {"selu", 1.63, 0.093},
          {"rrelu", 1.19, 0.094},
          {"hard_sigmoid", 0.24, 0.018}};
}

Example example_forecast(const Options& options) {
  constexpr Index training_rows = 5001;
  constexpr Index forecast_rows = 1250;
  const Seed seed = derive_seed(options.seed, Purpose::trial, 0);
  const Matrix rows = tutorial_lorenz(training_rows + forecast_rows, 0.02, seed).rows;
  const Value settings =
      protocol_settings(options.protocol.value_or("tutorial")).without("integrator");
  Forecaster model =
      Forecaster(Esn({.activation = "swish(beta=0.6)", .seed = seed}), {.robust = false})
          .with(settings);
  Example example{Matrix(rows.slice_rows(training_rows, forecast_rows)), {}};
  try {
    example.forecast = model.fit(rows.slice_rows(0, training_rows)).forecast(forecast_rows);
  } catch (const Diverged& error) {
    example.forecast = error.partial();
  }
  return example;
}

}  // namespace millpond::papers
