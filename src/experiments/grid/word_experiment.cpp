#include "base/fields.hpp"
#include "experiments/grid/experiment.hpp"
#include "millpond/experiments/word_tasks.hpp"

namespace millpond {
namespace {

enum class TaskKind { counting, occluder, random_letters };
enum class NetworkKind { sorn, static_reservoir };

/// The settings of a trial that are not the network's.
struct WordOptions {
  TaskKind task = TaskKind::counting;
  Index n = 8;
  NetworkKind network = NetworkKind::sorn;
  std::optional<double> input_fraction;
  Index readout_steps = 5000;
  bool plastic_readout = false;
  double lesion = 0;
  Index recovery_steps = 0;
};

void list_fields(WordOptions& options, Fields& fields) {
  fields.choice("task", options.task, {"counting", "occluder", "random_letters"});
  fields("n", options.n, Range::count(1, 10'000));
  fields.choice("network", options.network, {"sorn", "static"});
  fields.automatic("input_fraction", options.input_fraction, Range::above(0, 1));
  fields("readout_steps", options.readout_steps, Range::count(2, limits::steps));
  fields("plastic_readout", options.plastic_readout);
  fields("lesion", options.lesion, {0, 1});
  fields("recovery_steps", options.recovery_steps, Range::count(0, limits::steps));
}

struct WordSetup {
  WordOptions trial;
  SornOptions network;
  WordTask task;
  Value learned;

  Sorn sorn() const {
    return Sorn::from_settings(write_options(network).with({{"learned", learned}}));
  }
};

WordSetup read_word_setup(const Value& settings) {
  require(settings.find("seed") == nullptr,
          "each trial draws its own seeds; set seed for the whole study");
  WordSetup setup;
  const Value* given = settings.find("reservoir");
  require(given == nullptr || (*given)["kind"] == Value(Sorn::kind),
          "words need a SORN as the reservoir");
  Fields fields(settings.without("reservoir"));
  list_fields(setup.trial, fields);
  const WordOptions& trial = setup.trial;
  SornOptions& network = setup.network;
  if (trial.task == TaskKind::occluder) network.symbols = 9;
  if (given != nullptr) {
    network = Sorn::restore(*given).options();
    setup.learned = Sorn::restore(*given).settings()["learned"];
  }
  if (trial.network == NetworkKind::static_reservoir) network = as_static(network);
  list_fields(network, fields);
  fields.finish("setting");
  require(!trial.input_fraction || !network.input_units,
          "give input_fraction or input_units, not both");
  const double fraction =
      trial.input_fraction.value_or(trial.task == TaskKind::occluder ? 0.075 : 0.05);
  if (!network.input_units && (given == nullptr || trial.input_fraction))
    network.input_units = std::max<Index>(std::lround(fraction * real(network.excitatory)), 1);
  if (trial.network == NetworkKind::static_reservoir) network.plastic_steps = 0;

  setup.task = trial.task == TaskKind::counting   ? WordTask::counting(trial.n)
               : trial.task == TaskKind::occluder ? WordTask::occluder()
                                                  : WordTask::random_letters(network.symbols);
  require(setup.task.symbols() <= network.symbols, "the task needs ", setup.task.symbols(),
          " symbols, got ", network.symbols);
  return setup;
}

class WordExperiment final : public Experiment {
 public:
  std::vector<std::string> measures() const override {
    return {"rate",        "inactive", "spread", "score",    "letter_score",
            "correlation", "entropy",  "silent", "saturated"};
  }

  Value resolve(const Value& settings) const override {
    const WordSetup setup = read_word_setup(settings);
    return write_options(setup.trial).with(write_options(setup.sorn().options())).without("seed");
  }
  void rehearse(const Value& settings) const override {
    read_word_setup(settings).sorn().weights();
  }

  void run(std::span<const Value> settings, Seed trial_seed,
           const std::function<void(const GridResult&)>& report) const override {
    for (const Value& point : settings) {
      WordSetup setup = read_word_setup(point);
      setup.network.seed = trial_seed;
      const bool plastic_readout =
          setup.trial.plastic_readout && setup.trial.network == NetworkKind::sorn;
      const WordScores s =
          score_word_task(setup.sorn(), setup.task,
                          {setup.network.plastic_steps, setup.trial.readout_steps, plastic_readout,
                           trial_seed, setup.trial.lesion, setup.trial.recovery_steps});
      report({Status::ok,
              {s.rate, s.inactive, s.spread, s.score, s.letter_score, s.correlation, s.entropy,
               s.condition == Condition::silent ? 1.0 : 0.0,
               s.condition == Condition::saturated ? 1.0 : 0.0}});
    }
  }
};

}  // namespace

std::shared_ptr<const Experiment> make_word_experiment(const Study& study) {
  asked_measures(study, {});
  require(!study.series && study.protocol == "none",
          "the words experiment takes no series and no protocol");
  return std::make_shared<WordExperiment>();
}

}  // namespace millpond
