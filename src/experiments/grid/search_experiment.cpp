#include <array>

#include "base/fields.hpp"
#include "base/statistics.hpp"
#include "experiments/grid/experiment.hpp"
#include "millpond/experiments/tune.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/measures.hpp"
#include "millpond/parts/systems.hpp"

// Each trial tunes twice on one trajectory, with one budget: with tanh, and with any shape.

namespace millpond {
namespace {

constexpr Index origins = 10, rows_between_origins = 200;
constexpr std::array<std::string_view, 6> shape_parameters{"beta", "shift", "a2", "a3", "b2", "b4"};

struct ComparisonOptions {
  std::string system = "lorenz";
  Index training_steps = 3000;
  Index forecast_steps = 3000;
  Index search_trials = 96;
  Index units = 100;
};

void list_fields(ComparisonOptions& options, Fields& fields) {
  fields("system", options.system);
  fields("training_steps", options.training_steps, Range::count(200, limits::steps));
  fields("forecast_steps", options.forecast_steps, Range::count(1, limits::steps));
  fields("search_trials", options.search_trials, Range::count(1, limits::steps));
  fields("units", options.units, Range::count(1, limits::units));
}

struct Comparison {
  explicit Comparison(const Value& settings) {
    const Value own = write_options(options);
    Value given;
    for (const auto& [name, value] : settings.map()) {
      require(name != "seed", "each trial draws its own seeds; set seed for the whole study");
      (own.find(name) != nullptr ? given : wishes).set(name, value);
    }
    options = read_options<ComparisonOptions>(given);
  }

  Matrix trajectory(Seed seed) const {
    const Index rows =
        options.training_steps + origins * rows_between_origins + options.forecast_steps;
    return systems::generate(options.system, rows, {{"seed", seed}}).rows;
  }

  TuneOptions tuning(Seed seed) const {
    return {.trials = options.search_trials,
            .seed = seed,
            .goal = Goal::valid_time,
            .reservoir = std::make_shared<Esn>(EsnOptions{.units = options.units, .seed = seed}),
            .settings = wishes};
  }

  double mean_valid_steps(const Forecaster& model, ConstView rows) const {
    Vector scale;
    for (const Moments& column : column_moments(rows.slice_rows(0, options.training_steps)))
      scale.push_back(column.deviation());
    Moments steps;
    for (Index k = 0; k < origins; ++k) {
      const Index origin = options.training_steps + k * rows_between_origins;
      Matrix forecast;
      try {
        forecast = model.stream(rows.slice_rows(0, origin)).forecast(options.forecast_steps);
      } catch (const Diverged& error) {
        forecast = error.partial();
      }
      const ConstView truth = rows.slice_rows(origin, forecast.rows());
      steps.add(truth.rows == 0 ? 0 : valid_time(forecast, truth, {.scale = scale}));
    }
    return steps.mean();
  }

  ComparisonOptions options;
  Value wishes = Value::Map();
};

class SearchExperiment final : public Experiment {
 public:
  std::vector<std::string> measures() const override {
    std::vector<std::string> names{"log_gain", "searched_steps", "tanh_steps", "shape"};
    for (const std::string_view name : shape_parameters) names.push_back(concat("shape_", name));
    return names;
  }

  Value resolve(const Value& settings) const override {
    const Comparison comparison(settings);
    return write_options(comparison.options).with(comparison.wishes);
  }

  void rehearse(const Value& settings) const override {
    const Comparison comparison(settings);
    const Matrix rows = comparison.trajectory(0);
    const ConstView training = rows.slice_rows(0, comparison.options.training_steps);
    ForecastObjective({&training, 1}, comparison.tuning(0)).space();
  }

  void run(std::span<const Value> settings, Seed trial_seed,
           const std::function<void(const GridResult&)>& report) const override {
    for (const Value& point : settings) report(compare(Comparison(point), trial_seed));
  }

 private:
  GridResult compare(const Comparison& comparison, Seed seed) const {
    const Matrix rows = comparison.trajectory(seed);
    GridResult result{Status::ok, Vector(measures().size(), not_a_number)};
    // A search that finds no sound model holds for no steps.
    const auto steps_with = [&](const Value& fixed) {
      TuneOptions options = comparison.tuning(seed);
      options.settings = options.settings.with(fixed);
      try {
        const Forecaster model =
            tune(rows.slice_rows(0, comparison.options.training_steps), options).model;
        if (fixed.is_none()) write_shape(model, std::span(result.values).subspan(3));
        return comparison.mean_valid_steps(model, rows);
      } catch (const NumericalFailure&) {
        result.status = Status::failed;
        return 0.0;
      }
    };
    const double searched = steps_with({}), plain = steps_with({{"activation", "tanh"}});
    std::ranges::copy(
        Vector{std::log(std::max(searched, 1.0) / std::max(plain, 1.0)), searched, plain},
        result.values.begin());
    return result;
  }

  /// Its place among the built-in names, and then its parameters.
  static void write_shape(const Forecaster& model, std::span<double> values) {
    const Activation found =
        dynamic_cast<const Esn&>(*model.reservoir()).options().activation.of(0);
    if (found.is_custom()) return;
    values[0] = real(find_name("activation", found.name(), Activation::names()));
    const Value parameters = found.parameters();
    for (size_t i = 0; i < shape_parameters.size(); ++i) {
      if (const Value* value = parameters.find(shape_parameters[i]))
        values[i + 1] = value->number();
    }
  }
};

}  // namespace

std::shared_ptr<const Experiment> make_search_experiment(const Study& study) {
  asked_measures(study, {});
  require(!study.series && study.protocol == "none",
          "the activation-search experiment takes no series and no protocol");
  return std::make_shared<SearchExperiment>();
}

}  // namespace millpond
