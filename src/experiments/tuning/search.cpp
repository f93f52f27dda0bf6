#include "millpond/experiments/search.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "experiments/tuning/surrogate.hpp"

namespace millpond {
namespace {

/// Proposes places to try, from what has been tried.
class Proposer {
 public:
  Proposer(const Objective& objective, const SearchOptions& options)
      : space_(objective.space()),
        random_(options.seed, Purpose::search),
        surrogate_(choice_flags(space_)) {
    for (const Value& guess : objective.first_guesses())
      opening_.push_back(space_.moved_to(guess, anywhere()));
    const Index guessed = std::ssize(opening_);
    while (std::ssize(opening_) < guessed + std::clamp<Index>(options.trials / 12, 2, 40))
      opening_.push_back(anywhere());
    for (size_t d = 0; d < space_.dimensions.size(); ++d) {
      if (space_.dimensions[d].is_exhaustive) try_every_choice(d, options.trials);
    }
  }

  /// Up to `count` places that have not been proposed before.
  std::vector<Vector> propose(Index count) {
    std::vector<Vector> batch;
    while (next_opening_ < opening_.size() && std::ssize(batch) < count) {
      const Vector places = space_.canonical(opening_[next_opening_++]);
      if (seen_.insert(places).second) batch.push_back(places);
    }
    if (std::ssize(batch) == count || tried_.empty()) return batch;

    fit();
    std::set<Vector> fresh;
    for (Index n = 0; n < 400 + 50 * count; ++n) {
      const Vector places = space_.canonical(n % 10 == 0 ? anywhere() : near_a_leader());
      if (!seen_.contains(places)) fresh.insert(places);
    }
    const std::vector<Vector> candidates(fresh.begin(), fresh.end());
    for (const Index pick : surrogate_.pick(as_matrix(candidates), count - std::ssize(batch))) {
      seen_.insert(batch.emplace_back(candidates[pick]));
    }
    return batch;
  }

  void tell(const Vector& places, double score) { tried_.push_back({score, places}); }

  std::vector<std::string> untried() const {
    std::vector<std::string> left;
    for (size_t d = 0; d < space_.dimensions.size(); ++d) {
      const Dimension& dimension = space_.dimensions[d];
      if (!dimension.is_exhaustive || !dimension.only_with.setting.empty()) continue;
      for (Index choice = 0; choice < std::ssize(dimension.choices); ++choice) {
        const auto is_it = [&](const Tried& trial) { return choice_at(d, trial.places) == choice; };
        if (std::ranges::none_of(tried_, is_it))
          left.push_back(concat(dimension.name, "=", dimension.choices[choice].describe()));
      }
    }
    return left;
  }

  /// How far the fitted score moves when one dimension is swapped among the trials.
  std::vector<NamedNumber> importance() {
    fit();
    const Index count = std::min<Index>(std::ssize(tried_), 100);
    Vector shifts(space_.dimensions.size());
    for (Index i = 0; i < count; ++i) {
      const double mean = surrogate_.mean(tried_[i].places);
      for (size_t d = 0; d < shifts.size(); ++d) {
        Vector swapped = tried_[i].places;
        swapped[d] = tried_[random_.below(std::ssize(tried_))].places[d];
        shifts[d] += std::pow(surrogate_.mean(space_.canonical(swapped)) - mean, 2);
      }
    }
    const double total = std::reduce(shifts.begin(), shifts.end());
    std::vector<NamedNumber> shares;
    for (size_t d = 0; d < shifts.size(); ++d)
      shares.push_back({space_.dimensions[d].name, total > 0 ? shifts[d] / total : 0});
    return shares;
  }

 private:
  struct Tried {
    double score;
    Vector places;
  };

  static std::vector<bool> choice_flags(const Space& space) {
    std::vector<bool> flags;
    for (const Dimension& dimension : space.dimensions) flags.push_back(!dimension.choices.empty());
    return flags;
  }

  Matrix as_matrix(const std::vector<Vector>& rows) const {
    Matrix matrix(std::ssize(rows), std::ssize(space_.dimensions));
    for (Index r = 0; r < matrix.rows(); ++r) std::ranges::copy(rows[r], matrix.row(r).begin());
    return matrix;
  }

  Index choice_at(size_t d, const Vector& places) const {
    const Index count = std::ssize(space_.dimensions[d].choices);
    return std::min(static_cast<Index>(places[d] * real(count)), count - 1);
  }

  /// Gives each choice that the opening lacks to the last trial in it whose own choice is repeated.
  void try_every_choice(size_t d, Index trials) {
    const Index count = std::ssize(space_.dimensions[d].choices);
    while (std::ssize(opening_) < count) opening_.push_back(anywhere());
    const auto within = std::span(opening_).first(std::min<size_t>(opening_.size(), trials));
    const auto choice_of = [&](const Vector& places) { return choice_at(d, places); };
    for (Index choice = 0; choice < count; ++choice) {
      if (std::ranges::contains(within, choice, choice_of)) continue;
      const auto repeated = std::ranges::find_last_if(within, [&](const Vector& places) {
        return std::ranges::count(within, choice_of(places), choice_of) > 1;
      });
      if (!repeated.empty()) repeated.front()[d] = (real(choice) + 0.5) / real(count);
    }
  }

  Vector anywhere() {
    Vector places(space_.dimensions.size());
    for (double& place : places) place = random_.uniform();
    return places;
  }

  /// One of the best few, with a few of its dimensions moved.
  Vector near_a_leader() {
    const double rank = real(std::min<size_t>(tried_.size(), 12)) * std::pow(random_.uniform(), 2);
    Vector places = tried_[static_cast<size_t>(rank)].places;
    const double chance = random_.uniform(0.1, 0.6);
    const double reach = 0.03 * std::pow(10, random_.uniform());
    for (size_t d = 0; d < places.size(); ++d) {
      if (random_.uniform() > chance) continue;
      if (space_.dimensions[d].choices.empty()) {
        places[d] = std::clamp(places[d] + reach * random_.normal(), 0.0, 1.0);
      } else if (random_.uniform() < 0.6) {
        places[d] = random_.uniform();
      }
    }
    return places;
  }

  /// Fits the best trials. Scores far behind are raised to a floor, since how badly a candidate
  /// fails would otherwise set the kernel's scales.
  void fit() {
    constexpr size_t most_fitted = 256;
    std::ranges::stable_sort(tried_, std::greater(), &Tried::score);
    std::vector<Vector> places;
    Vector scores;
    for (const Tried& trial : std::span(tried_).first(std::min(tried_.size(), most_fitted))) {
      places.push_back(trial.places);
      scores.push_back(trial.score);
    }
    const auto finite =
        std::ranges::count_if(scores, [](double score) { return std::isfinite(score); });
    const double best = finite > 0 ? scores.front() : 0;
    const double typical_gap = finite > 0 ? std::max(best - scores[finite / 2], 0.01) : 1;
    for (double& score : scores) score = std::exp((score - best) / (2 * typical_gap));
    surrogate_.fit(as_matrix(places), scores);
  }

  const Space& space_;
  Random random_;
  Surrogate surrogate_;
  std::vector<Vector> opening_;
  size_t next_opening_ = 0;
  std::set<Vector> seen_;
  std::vector<Tried> tried_;
};

}  // namespace

SearchResult search(const Objective& objective, const SearchOptions& options) {
  Range::count(1, limits::steps).check("trials", options.trials);
  Range::count(1, 1024).check("batch", options.batch);
  if (options.seconds) Range::above(0).check("seconds", *options.seconds);
  const Budget budget(options.seconds);
  Proposer proposer(objective, options);
  ProgressCounter counter(options.progress, 0, options.trials);
  std::vector<Trial> trials;
  std::optional<double> best;
  while (std::ssize(trials) < options.trials && (trials.empty() || !budget.has_spent(1))) {
    const std::vector<Vector> batch =
        proposer.propose(std::min(options.batch, options.trials - std::ssize(trials)));
    if (batch.empty()) break;  // a small space has been tried in full
    std::vector<Value> settings;
    for (const Vector& places : batch) settings.push_back(objective.space().settings_at(places));

    std::vector<std::optional<Trial>> results(batch.size());
    if (options.evaluate) {
      const std::vector<Trial> returned = options.evaluate(settings, best);
      require(returned.size() == batch.size(), "evaluate must return one trial for each candidate");
      for (size_t i = 0; i < batch.size(); ++i) {
        results[i] = returned[i];
        counter.count_one();
      }
    } else {
      parallel_for(std::ssize(batch), [&](Index i) {
        const auto run = [&] { results[i] = objective.evaluate(settings[i], best); };
        i == 0 && !best ? run() : budget.run_within(1, run);
        if (results[i]) counter.count_one();
      });
    }
    for (size_t i = 0; i < batch.size(); ++i) {
      if (!results[i]) continue;
      const Trial& trial = trials.emplace_back(*results[i]);
      proposer.tell(batch[i], trial.score);
      if (trial.status == Trial::Status::ok) best = std::max(best.value_or(-infinity), trial.score);
    }
  }
  return {std::move(trials), proposer.importance(), proposer.untried()};
}

}  // namespace millpond
