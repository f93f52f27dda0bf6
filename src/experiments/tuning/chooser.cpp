#include "experiments/tuning/chooser.hpp"

#include <algorithm>
#include <ranges>

#include "base/checks.hpp"
#include "experiments/tuning/climate.hpp"
#include "millpond/tasks/baselines.hpp"

namespace millpond::tuning {
namespace {

/// The score of a model whose ridge is settled, and its error at the first step.
Candidate judged(Candidate candidate, std::span<const ConstView> series, forecasting::Plan plan) {
  plan.stable_steps = 0;
  try {
    const forecasting::Outcome outcome =
        validate(*candidate.model.reservoir(), candidate.model.options(), series, plan).outcome;
    candidate.score = score_of(outcome, plan);
    candidate.first_error = outcome.first_error;
  } catch (const NumericalFailure&) {
    candidate.score = -infinity;
  }
  return candidate;
}

}  // namespace

// The best of many searched settings owes part of its lead to luck, and a first guess does not; so
// where noise rules, the former must win by a margin.
Chooser::Chooser(const Problem& problem, const Regime& regime, const std::vector<Trial>& trials,
                 Index most_members)
    : problem_(problem),
      regime_(regime),
      trials_(trials),
      most_members_(most_members),
      rows_judged_(regime.plan.folds.back().rows) {
  for (Index i = 0; i < std::ssize(trials); ++i) {
    const Trial& trial = trials[i];
    if (trial.status == Trial::Status::outclassed || !std::isfinite(trial.score)) continue;
    const bool is_extra = trial.settings.find("reservoir") != nullptr;
    const bool is_guess = is_extra || std::ranges::any_of(regime.guesses, [&](const Value& guess) {
                            return regime.space.realises(trial.settings, guess);
                          });
    const Value safeguard = trial.status == Trial::Status::unstable ? problem.confinement()
                            : is_extra                              ? Value()
                                                                    : regime.safeguard;
    const auto first = std::ranges::find(trial.measures, "first_error", &NamedNumber::name);
    ranking_.push_back({i, trial.score, problem.base.with(trial.settings.with(safeguard)),
                        first != trial.measures.end() ? first->value : 0,
                        is_guess ? 0 : regime.allowance_for_luck});
    if (const auto found = std::ranges::find(trial.measures, "evidence", &NamedNumber::name);
        found != trial.measures.end())
      ranking_.back().evidence = found->value;
  }
  if (regime.average_units > 0 && problem.is_free() && trials.size() > 1) {
    const ConstView last = problem.searched.back();
    for (const Forecaster& model :
         baselines(last.slice_rows(0, last.rows - rows_judged_), problem.base.options(),
                   problem.profile.periods.front().cycle()))
      baselines_.push_back({-1, 0, model});
    if (!baselines_[1].model.options().period.any()) baselines_.erase(baselines_.begin() + 1);
    parallel_for(std::ssize(baselines_), [&](Index i) {
      baselines_[i] = judged(baselines_[i], problem.searched, regime.plan);
    });
  }
  rank_filters();
  sort();
}

// Their evidence counts every row, and tells them apart far better than a few forecasts can. So
// only the likeliest is kept, and the runner-up's score may make up for its bad luck.
void Chooser::rank_filters() {
  const auto filters =
      std::ranges::stable_partition(ranking_, [](const Candidate& c) { return !c.evidence; });
  if (filters.empty()) return;
  std::ranges::stable_sort(filters, std::greater(), &Candidate::evidence);
  Moments scores;
  for (const Candidate& candidate : filters | std::views::take(2)) scores.add(candidate.score);
  filters.front().score = std::max(filters.front().score, scores.mean());
  ranking_.erase(filters.begin() + 1, filters.end());
}

void Chooser::sort() {
  const double gap = doubtful_gap();
  for (Candidate& candidate : ranking_) {
    const Window* window = candidate.window();
    const bool is_plain = window != nullptr && !window->options().adapts;
    candidate.handicap =
        is_plain ? -std::min(gap, regime_.allowance_for_window) : candidate.luck * gap;
    // The best of many searched settings has luck on its side, and a filter does not.
    if (candidate.evidence) candidate.handicap = regime_.plan.horizon ? -0.05 : -0.35;
  }
  std::ranges::stable_sort(ranking_, std::greater(), &Candidate::standing);
  std::ranges::stable_sort(baselines_, std::greater(), &Candidate::standing);
}

/// The gap in score that the held-out rows cannot be trusted to show. The evidence for one
/// candidate over another is that gap times the number of separate forecasts that fit in them.
double Chooser::doubtful_gap() const {
  constexpr double enough_evidence = 3;
  const double steps =
      regime_.plan.horizon ? real(*regime_.plan.horizon) : problem_.profile.valid_steps;
  const double forecasts = std::min(real(rows_judged_) / steps, 60.0);
  return std::min(enough_evidence / forecasts, 1.0);
}

void Chooser::count_last_rows() {
  constexpr size_t most_rejudged = 48;
  const Index rows = problem_.unseen_rows;
  if (regime_.average_units == 0 || !regime_.plan.horizon || rows == 0 || 4 * rows < rows_judged_)
    return;
  forecasting::Plan plan = regime_.plan;
  const Index origin_rows = rows - std::min(*plan.horizon, rows) / 2;
  plan.folds = {{rows, origin_rows, plan.folds.front().origins}};
  plan.rows_of_evidence = rows_judged_ + rows;
  const double weight = real(rows) / real(rows_judged_ + rows);
  if (ranking_.size() > most_rejudged)
    ranking_.erase(ranking_.begin() + most_rejudged, ranking_.end());
  for (std::vector<Candidate>* candidates : {&ranking_, &baselines_}) {
    parallel_for(std::ssize(*candidates), [&](Index i) {
      Candidate& candidate = (*candidates)[i];
      const Candidate latest = judged(candidate, problem_.known, plan);
      candidate.score =
          -std::log((1 - weight) * std::exp(-candidate.score) + weight * std::exp(-latest.score));
      candidate.first_error = std::lerp(candidate.first_error, latest.first_error, weight);
    });
  }
  rows_judged_ += rows;
  sort();
}

Choice Chooser::choice_from(size_t first) const {
  const auto rest = std::span(ranking_).subspan(first);
  std::vector<Candidate> members{rest.front()};
  if (regime_.average_units > 0)
    members =
        choose_members(rest, baselines_, doubtful_gap(), regime_.average_units, most_members_);
  std::vector<Forecaster> models;
  std::vector<Index> trials;
  for (const Candidate& member : members) {
    models.push_back(member.model);
    if (member.trial >= 0) trials.push_back(member.trial);
  }
  return {average_of(models), trials};
}

Choice Chooser::fitted(Choice choice) const {
  const std::vector<Forecaster> members = choice.model.fit(problem_.series).members();
  if (members.size() == 1) return choice;
  const auto kept =
      keep_their_course(choice.model, problem_.known.back(), regime_.plan.horizon.value_or(1));
  std::vector<Forecaster> models;
  std::vector<Index> trials;
  for (size_t m = 0; m < members.size(); ++m) {
    if (kept[m]) models.push_back(members[m]);
    if (kept[m] && m < choice.trials.size()) trials.push_back(choice.trials[m]);
  }
  return {average_of(models), trials};
}

Choice Chooser::best() const {
  if (!ranking_.empty()) return choice_from(0);
  const bool failed = !trials_.empty() && !trials_.front().failure.empty();
  throw NumericalFailure(concat(
      "none of the ", trials_.size(), " trials gave a stable forecast",
      failed ? ": " + trials_.front().failure : "; allow more trials, or fix fewer settings"));
}

/// The refit on all the data is a different model from the one that was validated. A confined loop
/// cannot run away, however far its trend goes.
bool Chooser::runs_stably(const Forecaster& model) const {
  if (!model.options().drivers.empty()) return true;
  const forecasting::Plan& plan = regime_.plan;
  const ConstView last = problem_.known.back();
  const Scaling scaling = Scaling::of(column_moments(last));
  const auto runaway = plan.runaway(last, scaling);
  std::vector streams{model.stream()};
  if (!model.options().confine && plan.is_steady) {
    for (const Matrix& history : plan.trying_histories(last))
      streams.emplace_back(streams.front()).observe(history);
  }
  std::vector<char> holds(streams.size());
  parallel_for(std::ssize(streams), [&](Index i) {
    try {
      const Matrix forecast = streams[i].forecast(plan.stable_steps);
      for (Index t = 0; !model.options().confine && t < forecast.rows(); ++t) {
        if (runaway.is_at(forecasting::excursion(forecast.row(t), scaling), t)) return;
      }
      holds[i] = 1;
    } catch (const Diverged&) {
      holds[i] = 0;
    }
  });
  return !std::ranges::contains(holds, 0);
}

// Where every skilful model would run away, the best is confined, and a useless one is not taken.
Choice Chooser::stable_choice() const {
  constexpr size_t most_refits = 12;
  Choice confined = best();
  for (size_t first = 0; first < std::min(ranking_.size(), most_refits); ++first) {
    if (ranking_[first].score < ranking_.front().score - forecasting::price_of_confinement) break;
    if (Choice choice = fitted(choice_from(first)); runs_stably(choice.model)) return choice;
  }
  confined.model = confined.model.with(problem_.confinement());
  if (runs_stably(confined.model.fit(problem_.series))) return confined;
  throw NumericalFailure(
      concat("none of the ", trials_.size(),
             " trials gave a stable forecast; allow more trials, or fix fewer settings"));
}

// By default, only a little skill is given up for a model that keeps the climate by itself.
Choice Chooser::with_climate(Choice choice) const {
  const bool comes_first = problem_.options.goal == Goal::climate;
  const ConstView last = problem_.known.back();
  if (keeps_climate(choice.model, last)) return choice;
  const size_t most = comes_first ? 40 : choice.trials.size() == 1 ? 4 : 0;
  for (const Candidate& candidate : ranking_ | std::views::take(most)) {
    if (!comes_first && candidate.standing() < ranking_.front().standing() - 0.1) break;
    if (candidate.trial == choice.trials.front()) continue;
    Choice other = fitted({candidate.model, {candidate.trial}});
    if (runs_stably(other.model) && keeps_climate(other.model, last)) return other;
  }
  const auto measure = [&](std::string_view name) {
    const auto& measures = trials_[choice.trials.front()].measures;
    return std::ranges::find(measures, name, &NamedNumber::name)->value;
  };
  // Forecasts that outlast the held-out rows may hold for many times as long.
  const double skilful = measure("outlasted") > 0.25 && !regime_.plan.horizon
                             ? 10'000
                             : 4 * std::max(measure("valid_steps"), problem_.profile.valid_steps);
  const auto steps =
      std::max<Index>({std::lround(skilful), 100, problem_.options.horizon.value_or(0)});
  choice.model = choice.model.with({{"replay_after", steps}}).fit(problem_.series);
  return choice;
}

Choice Chooser::best_fitted() const {
  Choice choice = stable_choice();
  return problem_.wants_climate(choice.model) ? with_climate(std::move(choice)) : choice;
}

}  // namespace millpond::tuning
