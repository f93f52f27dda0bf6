#include "tasks/forecasting/transform.hpp"

#include "base/checks.hpp"

namespace millpond::forecasting {

Transform::Transform(const ForecasterOptions& options, const Roles& roles,
                     std::span<const ConstView> series)
    : data_(Scaling::of(column_moments(series))),
      model_(options.standardise ? data_ : Scaling::identity(roles.columns)) {}

Value Transform::store() const { return {{"data", data_.store()}, {"model", model_.store()}}; }

Transform Transform::restore(const Value& stored) {
  Transform transform;
  transform.data_ = Scaling::restore(stored["data"]);
  transform.model_ = Scaling::restore(stored["model"]);
  require(transform.data_.columns() == transform.model_.columns(), "the scalings disagree");
  return transform;
}

}  // namespace millpond::forecasting
