#include <nanobind/stl/shared_ptr.h>

#include "common.hpp"

namespace millpond::python {
namespace {

/// Takes a list of settings and a score to beat, and gives a list of trials, all as plain data.
using Evaluate = std::function<Value(Value, std::optional<double>)>;

TuneOptions tune_options(const Value& settings, const Progress& progress = {},
                         const Evaluate& evaluate = {}) {
  auto options = read_options<TuneOptions>(settings.without("reservoir"));
  if (!settings["reservoir"].is_none()) options.reservoir = make_reservoir(settings["reservoir"]);
  options.progress = progress;
  if (!evaluate) return options;
  options.evaluate = [&](const std::vector<Value>& batch, std::optional<double> score_to_beat) {
    const Value returned = evaluate(batch, score_to_beat);
    std::vector<Trial> trials;
    for (const Value& trial : returned.list()) trials.push_back(Trial::from_value(trial));
    return trials;
  };
  return options;
}

Value search_summary(const SearchResult& search, const std::vector<Index>& chosen) {
  Value importance = Value::Map();
  for (const auto& [name, share] : search.importance) importance.set(name, share);
  return {{"trials", list_of(search.trials, &Trial::to_value)},
          {"importance", importance},
          {"untried", list_of(search.untried)},
          {"chosen", list_of(chosen)}};
}

template <class Targets>
void bind_supervised(nb::module_& module, const char* tune_name, auto tuner,
                     const char* objective_name, auto objective) {
  using Sequences = std::vector<ConstView>;
  module.def(
      tune_name,
      [=](const Sequences& inputs, const Targets& targets, const Value& settings, Index threads,
          const Progress& progress, const Evaluate& evaluate) {
        const ThreadLimit limit(threads);
        auto tuning = tuner(inputs, targets, tune_options(settings, progress, evaluate));
        return std::pair(std::move(tuning.model), search_summary(tuning.search, tuning.chosen));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), Computing());
  module.def(
      objective_name,
      [=](const Sequences& inputs, const Targets& targets, const Value& settings) {
        return objective(inputs, targets, tune_options(settings));
      },
      nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>());
}

}  // namespace

void bind_tune(nb::module_& module) {
  nb::class_<Dimension>(module, "Dimension")
      .def_ro("name", &Dimension::name)
      .def_ro("choices", &Dimension::choices)
      .def_prop_ro("activations", [](const Dimension& d) { return d.only_with.values; })
      .def("value_at", &Dimension::value_at);
  nb::class_<Objective>(module, "Objective")
      .def("dimensions", [](const Objective& objective) { return objective.space().dimensions; })
      .def("settings_at",
           [](const Objective& objective, const Vector& places) {
             return objective.space().settings_at(places);
           })
      .def(
          "evaluate",
          [](const Objective& objective, const Value& settings,
             std::optional<double> score_to_beat) {
            return objective.evaluate(settings, score_to_beat).to_value();
          },
          nb::arg(), nb::arg().none(), Computing());

  // The Python object keeps the arrays that it views.
  nb::class_<ForecastObjective, Objective>(module, "ForecastObjective")
      .def(
          "__init__",
          [](ForecastObjective* place, const std::vector<ConstView>& series,
             const Value& settings) {
            new (place) ForecastObjective(series, tune_options(settings));
          },
          nb::keep_alive<1, 2>(), Computing())
      .def(
          "model",
          [](const ForecastObjective& objective, const Value& trial) {
            return objective.best_model({Trial::from_value(trial)});
          },
          Computing());

  module.def(
      "tune",
      [](const std::vector<ConstView>& series, const Value& settings, Index threads,
         const Progress& progress, const Evaluate& evaluate) {
        const ThreadLimit limit(threads);
        Tuning tuning = tune(series, tune_options(settings, progress, evaluate));
        return std::pair(std::pair(std::move(tuning.model), std::move(tuning.backtest)),
                         search_summary(tuning.search, tuning.chosen)
                             .with({{"horizon", tuning.horizon},
                                    {"seasons", list_of(tuning.seasons.lengths())}}));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), Computing());
  bind_supervised<std::vector<ConstView>>(module, "tune_regressor", tune_regressor,
                                          "regression_objective", regression_objective);
  bind_supervised<std::vector<Index>>(module, "tune_classifier", tune_classifier,
                                      "classification_objective", classification_objective);
  module.def("activation_inputs", &activation_inputs, Computing());
}

}  // namespace millpond::python
