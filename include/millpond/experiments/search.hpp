#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "millpond/base/dimension.hpp"
#include "millpond/base/execution.hpp"
#include "millpond/base/random.hpp"
#include "millpond/base/value.hpp"

namespace millpond {

/// The settings that a search varies, and those that it does not.
struct Space {
  std::vector<Dimension> dimensions;
  Value fixed;

  /// The settings at a place for each dimension.
  Value settings_at(const Vector& places) const;
  /// `places`, with those of the dimensions that `guess` names moved as near to it as they go.
  Vector moved_to(const Value& guess, Vector places) const;
  /// Whether `settings` are as near to `guess` as the space allows, in all that it names.
  bool realises(const Value& settings, const Value& guess) const;
  /// Moves each place to the middle of all that give the same settings.
  Vector canonical(Vector places) const;
};

struct NamedNumber {
  std::string name;
  double value;
};

/// One candidate, and how it did.
struct Trial {
  enum class Status {
    ok,
    /// Dropped early, since it was far behind the best.
    outclassed,
    /// It left the range of the data in a free run, at every ridge worth having. Its score pays for
    /// that.
    unstable,
    /// It could not be fitted.
    failed,
  };

  /// With the ridge that served it best.
  Value settings;
  Status status = Status::ok;
  /// Higher is better. It is a logarithm, so a step of 0.69 is a factor of two. −∞ if it failed.
  double score = 0;
  /// What the score came from.
  std::vector<NamedNumber> measures = {};
  /// Why it could not be fitted.
  std::string failure = {};

  Value to_value() const;
  static Trial from_value(const Value& value);
};

/// What a search maximises. Threads may share one.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual const Space& space() const = 0;
  /// Sensible settings to try first. What they leave out is drawn at random.
  virtual std::vector<Value> first_guesses() const = 0;
  /// May stop early once it is far short of `score_to_beat`.
  virtual Trial evaluate(const Value& settings, std::optional<double> score_to_beat = {}) const = 0;
};

struct SearchOptions {
  Index trials = 200;
  /// Stop after this long, dropping the trials under way, though one is always finished. Only then
  /// can results vary from run to run.
  std::optional<double> seconds = {};
  /// Candidates proposed at once, which is the most that can run in parallel.
  Index batch = 8;
  Seed seed = 0;
  Progress progress = {};
  /// Evaluates a batch somewhere else, such as on a cluster, and keeps its order.
  std::function<std::vector<Trial>(const std::vector<Value>& settings,
                                   std::optional<double> score_to_beat)>
      evaluate = {};
};

struct SearchResult {
  /// In the order tried.
  std::vector<Trial> trials;
  /// Each dimension's share in how the fitted score varies.
  std::vector<NamedNumber> importance;
  /// The choices that should have been tried but for the budget, each as "name=value".
  std::vector<std::string> untried = {};
};

/// Bayesian optimisation with a Gaussian process. Gives the same trials on any number of threads.
SearchResult search(const Objective& objective, const SearchOptions& options = {});

}  // namespace millpond
