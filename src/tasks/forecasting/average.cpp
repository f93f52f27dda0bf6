#include "tasks/forecasting/average.hpp"

#include "base/fields.hpp"
#include "base/parallel.hpp"

namespace millpond::forecasting {

Average::Average(std::vector<Member> members, Index trimmed)
    : members_(std::move(members)), trimmed_(trimmed) {
  require(!members_.empty() && trimmed >= 0, "an average needs at least one model");
  for (const Member& member : members_) {
    require(member.model->loop.roles == first().loop.roles,
            "the models to average must read the same columns");
  }
  mean_.resize(first().loop.roles.outputs.size());
  votes_ = Matrix(std::ssize(mean_), std::ssize(members_));
}

void Average::keep_readers_of(ConstView rows) {
  Index t = 0;
  const auto is_stuck = [&](const Member& member) {
    for (t = 0; t < rows.rows && member.model->loop.stages.can_read(rows.row(t));) ++t;
    return t < rows.rows;
  };
  if (std::ranges::all_of(members_, is_stuck)) {
    refuse("the model takes logarithms or roots, but row ", t,
           " (counting from 0) has a negative value; fit it with power=1");
  }
  std::erase_if(members_, is_stuck);
}

Average Average::after(ConstView history) const {
  Average moved = *this;
  moved.keep_readers_of(history);
  for (Member& member : moved.members_) member = member.after(history);
  return moved;
}

Average Average::with_physics(const Physics& physics) const {
  Average changed = *this;
  for (Member& member : changed.members_) {
    require(member.model->loop.physics && physics,
            "the model was fitted with no physics, or is given none");
    const auto model = std::make_shared<Model>(*member.model);
    model->options.physics = model->loop.physics = physics;
    member = {model, State(model->loop, member.state.position())};
  }
  return changed;
}

void Average::observe(ConstView rows) {
  for (Member& member : members_) member.state.observe(rows, member.model->head());
}

template <class Move>
std::span<const double> Average::mean_after(const Move& move) {
  const Index count = std::ssize(members_);
  const Index trimmed = std::min(trimmed_, (count - 1) / 2);
  Index lost = 0;
  for (Index m = 0; m < count; ++m) {
    const auto row = move(members_[m].state, members_[m].model->head());
    const bool is_lost = blow_up.is_at(members_[m].state.excursion(), 0);
    lost += is_lost ? 1 : 0;
    for (Index c = 0; c < votes_.rows(); ++c) votes_(c, m) = is_lost ? infinity : row[c];
  }
  for (Index c = 0; c < votes_.rows(); ++c) {
    const auto votes = votes_.row(c).first(count);
    if (trimmed > 0) std::ranges::sort(votes);
    // A running mean keeps equal values exact.
    mean_[c] = lost > trimmed ? not_a_number : votes[trimmed];
    for (Index i = 1; i < count - 2 * trimmed; ++i)
      mean_[c] += (votes[trimmed + i] - mean_[c]) / real(i + 1);
  }
  return mean_;
}

std::span<const double> Average::step(std::span<const double> row) {
  return mean_after([&](State& state, Head head) { return state.step(row, head); });
}

std::span<const double> Average::predict(std::span<const double> drivers) {
  return mean_after([&](State& state, Head head) { return state.predict(head, drivers); });
}

Value Average::store() const {
  return {{"members", list_of(members_, &Member::store)}, {"trimmed", trimmed_}};
}

Average Average::restore(const Value& stored) {
  std::vector<Member> members;
  for (const Value& member : stored["members"].list()) members.push_back(Member::restore(member));
  return {std::move(members), stored["trimmed"].integer()};
}

}  // namespace millpond::forecasting
