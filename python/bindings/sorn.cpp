#include "shared.hpp"

namespace millpond::python {
namespace {

std::string_view condition_name(Condition condition) {
  return condition == Condition::active   ? "active"
         : condition == Condition::silent ? "silent"
                                          : "saturated";
}

Sorn sorn_of(const Value& settings) { return Sorn::restore(settings); }

/// `teacher` is a Teacher of sorn_learning.py. Python gets copies, which it is free to keep.
Learning learning_of(nb::object teacher) {
  Learning learning;
  const auto given = nb::cast<Value>(teacher.attr("given"));
  const Shared calls(std::move(teacher));
  if (const Value* rewards = given.find("rewards"))
    learning.reward = reward_from(rewards->numbers());
  if (const Value* targets = given.find("targets"))
    learning.reward = reward_for_matching(targets->numbers());
  if (given["computes_reward"].flag()) {
    learning.reward = [calls](const SornStep& step) {
      return calls.call<double>("reward", step.index, step.before, step.spikes, step.output);
    };
  }
  if (!given["has_rules"].flag()) return learning;
  learning.rules.emplace_back([calls](const SornStep& step, const Synapses& synapses) {
    const auto indices = [](auto all) { return Value(Integers(all.begin(), all.end())); };
    const auto changed =
        calls.call<Matrix>("apply_rules", step.index, step.before, step.spikes, step.output,
                           step.reward, indices(synapses.sources), indices(synapses.targets),
                           synapses.weights, synapses.thresholds);
    std::ranges::copy(changed.row(0).first(synapses.weights.size()), synapses.weights.begin());
    std::ranges::copy(changed.row(0).last(synapses.thresholds.size()), synapses.thresholds.begin());
  });
  return learning;
}

void bind_network(nb::module_& module) {
  model_class<Sorn>(module, "Sorn")
      .def_static("from_settings", &sorn_of)
      .def("settings", &Sorn::settings);
  module.def("static_sorn",
             [](const Value& settings) { return sorn_of(settings).static_twin().settings(); });
  module.def("register_rule", [](const std::string& name, nb::object teacher) {
    register_rule(name, learning_of(std::move(teacher)).rules.at(0));
  });
  module.def("sorn_lesion", [](const Value& settings, const std::vector<Index>& units) {
    return sorn_of(settings).lesion(units).settings();
  });
  module.def("sorn_state",
             [](const Value& settings) { return Matrix(as_row(sorn_of(settings).state())); });
  module.def(
      "sorn_weights",
      [](const Value& settings) -> Value {
        const SornWeights weights = sorn_of(settings).weights();
        return Value::List{weights.excitatory.to_value(), weights.inhibitory_to_excitatory,
                           weights.excitatory_to_inhibitory, weights.excitatory_thresholds,
                           weights.inhibitory_thresholds};
      },
      Computing());

  nb::class_<SornRecording>(module, "SornRecording")
      .def("network", [](const SornRecording& recording) { return recording.network.settings(); })
      .def("take_spikes", [](SornRecording& recording) { return std::move(recording.spikes); })
      .def("take_pseudo_spikes",
           [](SornRecording& recording) { return std::move(recording.pseudo_spikes); })
      .def("take_inhibitory_spikes",
           [](SornRecording& recording) { return std::move(recording.inhibitory_spikes); })
      .def("activity",
           [](const SornRecording& recording) { return Matrix(as_row(recording.activity)); })
      .def("condition",
           [](const SornRecording& recording) { return condition_name(recording.condition); })
      .def("course",
           [](const SornRecording& recording) {
             return list_of(recording.course, [](const SornRecording::Snapshot& kept) -> Value {
               return Value::List{kept.step, kept.excitatory.to_value(), kept.thresholds};
             });
           })
      .def_ro("outputs", &SornRecording::outputs)
      .def_ro("spread", &SornRecording::spread);
  module.def("sorn_record", [](const Value& settings, ConstView symbols, bool plastic, bool raster,
                               bool spread, Index every, nb::object teacher) {
    const RecordOptions options{plastic, raster, spread, every, learning_of(std::move(teacher))};
    const Computation computing;
    return sorn_of(settings).record(symbols, options);
  });
}

void bind_analysis(nb::module_& module) {
  module.def(
      "spike_statistics",
      [](ConstView spikes) {
        const SpikeStatistics s = spike_statistics(spikes);
        return Vector{s.rate, s.inactive, s.correlation, s.entropy};
      },
      Computing());
  module.def("weight_statistics", [](const Value& weights, double floor) {
    const WeightStatistics s = weight_statistics(SparseMatrix::from_value(weights), floor);
    return Vector{s.connected, s.log_mean, s.log_deviation, s.log_skew};
  });
  module.def(
      "avalanches",
      [](std::span<const double> activity, std::optional<double> threshold) -> Value {
        const Avalanches found = avalanches(activity, threshold);
        return Value::List{found.threshold, found.sizes, found.durations};
      },
      nb::arg(), nb::arg().none());
  module.def("power_law_exponent", &power_law_exponent);
}

void bind_tasks(nb::module_& module) {
  nb::class_<WordTask>(module, "WordTask")
      .def_static("counting", &WordTask::counting)
      .def_static("occluder", &WordTask::occluder)
      .def_static("random_letters", &WordTask::random_letters)
      .def("symbols", &WordTask::symbols)
      .def("sequence", &WordTask::sequence)
      .def(
          "score",
          [](const WordTask& task, const Value& settings, Index readout_steps, Seed seed,
             double lesion, Index recovery_steps) -> Value {
            const Sorn network = sorn_of(settings);
            const WordScores s = score_word_task(network, task,
                                                 {network.options().plastic_steps, readout_steps,
                                                  false, seed, lesion, recovery_steps});
            return Value::List{s.score,  s.letter_score, s.rate,    s.inactive,
                               s.spread, s.correlation,  s.entropy, condition_name(s.condition)};
          },
          Computing());

  model_class<SequenceModel>(module, "SequenceModel")
      .def_static(
          "fit",
          [](const Value& settings, ConstView symbols) {
            return SequenceModel(sorn_of(settings), symbols.row(0));
          },
          Computing())
      .def("symbols", &SequenceModel::symbols)
      .def(
          "accuracy",
          [](const SequenceModel& model, ConstView symbols) {
            return model.accuracy(symbols.row(0));
          },
          Computing())
      .def(
          "continue_prompt",
          [](const SequenceModel& model, ConstView prompt, Index length, double temperature,
             Seed seed) {
            return model.continue_prompt(prompt.row(0), length, {temperature, seed});
          },
          Computing());
  module.def(
      "compare_on_sequence",
      [](const Value& settings, ConstView symbols) -> Value {
        const SequenceComparison c = compare_on_sequence(sorn_of(settings), symbols.row(0));
        return Value::List{c.sorn, c.static_reservoir, c.ngram, c.ngram_order, c.held_out};
      },
      Computing());
}

}  // namespace

void bind_sorn(nb::module_& module) {
  bind_network(module);
  bind_analysis(module);
  bind_tasks(module);
}

}  // namespace millpond::python
