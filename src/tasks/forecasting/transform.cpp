#include "tasks/forecasting/transform.hpp"

#include "base/fields.hpp"

namespace millpond::forecasting {
namespace {

bool smooths(const ForecasterOptions& options) {
  return options.trend != Trend::none || options.period > 1;
}

}  // namespace

double apply_power(double value, double power) {
  return power == 1 ? value : power == 0 ? std::log(value) : std::pow(value, power);
}

double undo_power(double value, double power) {
  return power == 1   ? value
         : power == 0 ? std::exp(value)
                      : std::pow(std::max(value, 0.0), 1 / power);
}

Transform::Transform(const ForecasterOptions& options, const Roles& roles)
    : power_(options.power),
      is_plain_(power_ == 1 && !smooths(options)),
      fed_back_(roles.fed_back),
      place_of_(roles.columns, -1) {
  for (Index place = 0; const Index c : fed_back_) place_of_[c] = place++;
}

void Transform::add_smoother(const Smoother& smoother) {
  smoothers_.push_back(smoother);
  smoother_memory_ = smoother.memory_size();
}

Transform::Transform(const ForecasterOptions& options, const Roles& roles,
                     std::span<const ConstView> series, bool columns_are_alike)
    : Transform(options, roles) {
  data_ = Scaling::of(column_moments(series));
  model_ = options.standardise ? data_ : Scaling::identity(roles.columns);
  if (columns_are_alike) model_ = model_.pooled();
  if (is_plain_ && !options.confine) return;

  const ConstView longest = std::ranges::max(series, {}, &ConstView::rows);
  for (const Index c : smooths(options) ? fed_back_ : std::vector<Index>()) {
    add_smoother({options.trend, options.period, powered_column(longest, c)});
  }
  // One pass with no scaling shows what is left to scale.
  model_ = Scaling::identity(roles.columns);
  std::vector<Moments> moments(roles.columns);
  Vector low(roles.columns, infinity);
  Vector high(roles.columns, -infinity);
  Vector left(roles.columns);
  for (const ConstView& rows : series) {
    Vector memory = start(rows);
    for (Index t = 0; t < rows.rows; ++t) {
      for (Index c = 0; c < rows.cols; ++c) {
        left[c] = to_model(rows(t, c), c, memory);
        moments[c].add(left[c]);
        low[c] = std::min(low[c], left[c]);
        high[c] = std::max(high[c], left[c]);
        if (std::isnan(left[c])) left[c] = 0;
      }
      advance(left, memory);
    }
  }
  if (options.standardise)
    model_ = columns_are_alike ? Scaling::of(moments).pooled() : Scaling::of(moments);
  for (const Index c : smooths(options) ? fed_back_ : std::vector<Index>()) model_.centre[c] = 0;
  if (!options.confine) return;
  limits_ = Matrix(2, roles.columns);
  for (Index c = 0; c < roles.columns; ++c) {
    const double margin = (high[c] - low[c]) / 4;
    limits_(0, c) = model_.apply(low[c] - margin, c);
    limits_(1, c) = model_.apply(high[c] + margin, c);
  }
}

Vector Transform::powered_column(ConstView series, Index column) const {
  Vector values = column_of(series, column);
  for (Index t = 0; power_ != 1 && t < series.rows; ++t) {
    require(!(power_ == 0 ? values[t] <= 0 : values[t] < 0), "the model takes ",
            power_ == 0 ? "logarithms" : "roots", ", but row ", t, ", column ", column,
            " (counting from 0) is ", values[t], "; fit it with power=1");
    values[t] = apply_power(values[t], power_);
  }
  return values;
}

Vector Transform::start(ConstView series) const {
  Vector memory(memory_size());
  for (size_t place = 0; !is_plain_ && place < fed_back_.size(); ++place) {
    const Vector values = powered_column(series, fed_back_[place]);
    if (!smoothers_.empty())
      smoothers_[place].start(values, std::span(memory).subspan(place * smoother_memory_));
  }
  return memory;
}

double Transform::unexplained(double value, Index column, std::span<const double> memory) const {
  const Index place = place_of_[column];
  if (place < 0) return value;
  return apply_power(value, power_) -
         (smoothers_.empty() ? 0 : Smoother::expected(memory.subspan(place * smoother_memory_)));
}

double Transform::restored(double value, Index column, std::span<const double> memory) const {
  const Index place = place_of_[column];
  if (place < 0) return value;
  return undo_power(
      value +
          (smoothers_.empty() ? 0 : Smoother::expected(memory.subspan(place * smoother_memory_))),
      power_);
}

void Transform::advance(std::span<const double> row, std::span<double> memory) const {
  for (size_t place = 0; place < smoothers_.size(); ++place) {
    const Index c = fed_back_[place];
    smoothers_[place].update(model_.undo(row[c], c), memory.subspan(place * smoother_memory_));
  }
}

Value Transform::store() const {
  return {{"data", data_.store()},
          {"model", model_.store()},
          {"limits", limits_},
          {"smoothing", list_of(smoothers_, &Smoother::rates)}};
}

Transform Transform::restore(const Value& stored, const ForecasterOptions& options,
                             const Roles& roles) {
  Transform transform(options, roles);
  transform.data_ = Scaling::restore(stored["data"]);
  transform.model_ = Scaling::restore(stored["model"]);
  transform.limits_ = stored["limits"].matrix();
  for (const Value& rates : stored["smoothing"].list()) {
    transform.add_smoother(Smoother::with_rates(options.trend, options.period, rates.numbers()));
  }
  require(transform.data_.columns() == roles.columns &&
              transform.model_.columns() == roles.columns &&
              transform.smoothers_.size() == (smooths(options) ? roles.fed_back.size() : 0),
          "the transform does not fit the columns");
  if (transform.limits_.size() > 0) require_shape("limits", transform.limits_, 2, roles.columns);
  for (Index c = 0; c < transform.limits_.cols() && transform.limits_.size() > 0; ++c) {
    require(transform.limits_(0, c) <= transform.limits_(1, c), "the limits are out of order");
  }
  return transform;
}

}  // namespace millpond::forecasting
