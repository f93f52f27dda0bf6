#pragma once

#include "experiments/tuning/members.hpp"
#include "experiments/tuning/regimes/regime.hpp"

namespace millpond::tuning {

struct Choice {
  Forecaster model;
  /// The trial of each member that is not a baseline.
  std::vector<Index> trials;
};

/// Makes a model of a search's trials. The problem and the regime must outlive it.
class Chooser {
 public:
  Chooser(const Problem& problem, const Regime& regime, const std::vector<Trial>& trials,
          Index most_members);

  /// Not fitted. It owes nothing to the rows that the search never saw.
  Choice best() const;
  /// Counts those rows too, if the choice is of an average: on a short series they are much of the
  /// evidence, and the most recent.
  void count_last_rows();
  /// Fitted to the whole series. Throws if no trial gives a stable model.
  Choice best_fitted() const;

 private:
  double doubtful_gap() const;
  void sort();
  void rank_filters();
  Choice stable_choice() const;
  Choice with_climate(Choice choice) const;
  Choice choice_from(size_t first) const;
  Choice fitted(Choice choice) const;
  bool runs_stably(const Forecaster& model) const;

  const Problem& problem_;
  const Regime& regime_;
  const std::vector<Trial>& trials_;
  Index most_members_;
  Index rows_judged_;
  /// Both have the best first.
  std::vector<Candidate> ranking_;
  std::vector<Candidate> baselines_;
};

}  // namespace millpond::tuning
