#pragma once

#include <span>

#include "millpond/base/fields.hpp"
#include "millpond/parts/readout.hpp"

namespace millpond {

enum class Rule {
  rls,  ///< Recursive least squares. Costs features² a step.
  lms,  ///< Least mean squares, with the step divided by the features' squared length.
};

struct OnlineOptions {
  Rule rule = Rule::rls;
  /// For RLS: each step's weight, relative to the next. At 1, it gives the ridge solution, except
  /// that the intercept is penalised too.
  double forgetting = 1;
  double ridge = 1e-4;
  /// For LMS: the share of each error that is corrected.
  double rate = 0.1;
};

/// A readout that learns from one row at a time, without allocating.
///
/// Plain RLS with forgetting blows up, since its covariance grows without bound in the directions
/// that the features leave unexcited. Here the ridge that is forgotten is put back, a few
/// coordinates at each step, which bounds the covariance and leaves the weights alone.
class OnlineReadout {
 public:
  OnlineReadout(Index features, Index outputs, const OnlineOptions& options = {});

  Index features() const { return features_; }
  Index outputs() const { return weights_.rows(); }
  void apply(std::span<const double> features, std::span<double> outputs) const;
  void learn(std::span<const double> features, std::span<const double> target);
  /// Keeps the weights, but forgets the evidence for them.
  void start_over();
  Readout snapshot() const;

  Value store() const;
  static OnlineReadout restore(const Value& stored);

 private:
  double recursive_gain();
  void apply_pending();

  OnlineOptions options_;
  Index features_;
  // Rows are the features, then 1 for the intercept, then padding.
  Matrix weights_;
  Matrix work_;
  /// The covariance is pending_scale_ · covariance_ − Σ u uᵀ over the two rows u of pending_.
  /// Putting that off until the next product saves a pass over the matrix.
  Matrix covariance_;
  Matrix pending_;
  double pending_scale_ = 1;
  Index next_coordinate_ = 0;
};

void list_fields(OnlineOptions& options, Fields& fields);

}  // namespace millpond
