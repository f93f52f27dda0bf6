#include "millpond/parts/online_readout.hpp"

#include "base/fields.hpp"
#include "base/sparse_product.hpp"
#include "base/vector_ops.hpp"

namespace millpond {
namespace {

enum WorkRow { extended_row, gain_row, spare_row };

}  // namespace

void list_fields(OnlineOptions& options, Fields& fields) {
  fields.choice("rule", options.rule, {"rls", "lms"});
  fields("forgetting", options.forgetting, {0.5, 1});
  fields("ridge", options.ridge, Range::at_least(1e-12));
  fields("rate", options.rate, Range::above(0, 1));
}

OnlineReadout::OnlineReadout(Index features, Index outputs, const OnlineOptions& options)
    : options_(checked(options)),
      features_(features),
      weights_(outputs, SparseProduct::padded_size(features + 1)),
      work_(3, weights_.cols()),
      pending_(2, weights_.cols()) {
  require(features > 0 && outputs > 0, "a readout needs features and outputs");
  work_(extended_row, features) = 1;
  if (options.rule == Rule::lms) return;
  covariance_ = Matrix(weights_.cols(), weights_.cols());
  start_over();
}

void OnlineReadout::start_over() {
  std::ranges::fill(covariance_, 0.0);
  std::ranges::fill(pending_, 0.0);
  pending_scale_ = 1;
  for (Index j = 0; covariance_.size() > 0 && j <= features_; ++j)
    covariance_(j, j) = 1 / options_.ridge;
}

void OnlineReadout::apply(std::span<const double> features, std::span<double> outputs) const {
  dot_rows(weights_.view().slice_cols(0, features_), features, outputs);
  for (Index o = 0; o < weights_.rows(); ++o) outputs[o] += weights_(o, features_);
}

void OnlineReadout::learn(std::span<const double> features, std::span<const double> target) {
  const auto extended = work_.row(extended_row);
  std::ranges::copy(features, extended.begin());
  const bool is_rls = options_.rule == Rule::rls;
  const double factor = is_rls ? recursive_gain() : options_.rate / dot(extended, extended);
  for (Index o = 0; o < weights_.rows(); ++o) {
    // A large offset would otherwise be spread over the weights, and be slow to leave them.
    constexpr double large = 5;
    if (weights_(o, features_) == 0 && std::abs(target[o]) > large)
      weights_(o, features_) = target[o];
    add_scaled(factor * (target[o] - dot(weights_.row(o), extended)),
               is_rls ? work_.row(gain_row) : extended, weights_.row(o));
  }
}

/// Leaves P x in the spare row.
void OnlineReadout::apply_pending() {
  kernels::active().update_symmetric(covariance_.data(), covariance_.rows(), pending_scale_,
                                     pending_.data(), &work_(extended_row, 0),
                                     &work_(spare_row, 0));
  std::ranges::fill(pending_, 0.0);
  pending_scale_ = 1;
}

/// Leaves P x in the gain row, and returns 1 / (λ + xᵀ P x).
double OnlineReadout::recursive_gain() {
  const double forgetting = options_.forgetting;
  const auto gain = work_.row(gain_row);
  apply_pending();
  std::ranges::copy(work_.row(spare_row), gain.begin());
  const double inverse = 1 / (forgetting + std::max(dot(gain, work_.row(extended_row)), 0.0));
  pending_scale_ = 1 / forgetting;
  add_scaled(std::sqrt(inverse / forgetting), gain, pending_.row(0));

  // Each coordinate comes round before its covariance can grow by more than about e³.
  const Index size = features_ + 1;
  const double coordinates = std::ceil(real(size) * (1 - forgetting) / 3);
  for (Index n = 0; real(n) < coordinates; ++n) {
    if (n > 0) apply_pending();
    const Index j = std::exchange(next_coordinate_, (next_coordinate_ + 1) % size);
    const auto column = pending_.row(1);
    for (Index i = 0; i < size; ++i) {
      column[i] = pending_scale_ * covariance_(std::max(i, j), std::min(i, j)) -
                  pending_(0, i) * pending_(0, j);
    }
    const double restored = options_.ridge * (1 - forgetting) * real(size) / coordinates;
    scale(1 / std::sqrt(1 / restored + std::max(column[j], 0.0)), column);
  }
  return inverse;
}

Readout OnlineReadout::snapshot() const {
  return {Matrix(weights_.view().slice_cols(0, features_)), column_of(weights_, features_),
          options_.ridge};
}

Value OnlineReadout::store() const {
  return {{"options", write_options(options_)},
          {"features", features_},
          {"weights", weights_},
          {"covariance", covariance_},
          {"pending", pending_},
          {"pending_scale", pending_scale_},
          {"next_coordinate", next_coordinate_}};
}

OnlineReadout OnlineReadout::restore(const Value& stored) {
  const Matrix& weights = stored["weights"].matrix();
  const Index features = stored["features"].integer();
  const auto options = read_options<OnlineOptions>(stored["options"]);
  Range::count(1, weights.cols() - 1).check("features", features);
  require(options.rule == Rule::lms || stored["covariance"].matrix().size() > features * features,
          "the covariance is too small");
  OnlineReadout readout(features, weights.rows(), options);
  for (const auto& [name, matrix] : {std::pair{"weights", &readout.weights_},
                                     {"covariance", &readout.covariance_},
                                     {"pending", &readout.pending_}}) {
    require_shape(name, stored[name].matrix(), matrix->rows(), matrix->cols());
    require_finite(name, *matrix = stored[name].matrix());
  }
  readout.pending_scale_ = stored["pending_scale"].number();
  readout.next_coordinate_ = stored["next_coordinate"].integer();
  Range{1, 2}.check("pending_scale", readout.pending_scale_);
  Range::count(0, features).check("next_coordinate", readout.next_coordinate_);
  return readout;
}

}  // namespace millpond
