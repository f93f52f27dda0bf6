#include "base/fields.hpp"
#include "tasks/forecasting/stages/anchor.hpp"
#include "tasks/forecasting/stages/confinement.hpp"
#include "tasks/forecasting/stages/driver_effects.hpp"
#include "tasks/forecasting/stages/driver_response.hpp"
#include "tasks/forecasting/stages/floor.hpp"
#include "tasks/forecasting/stages/outliers.hpp"
#include "tasks/forecasting/stages/own_scale.hpp"
#include "tasks/forecasting/stages/power.hpp"
#include "tasks/forecasting/stages/scale.hpp"
#include "tasks/forecasting/stages/smoothing.hpp"

namespace millpond::forecasting {
namespace {

/// In the order in which a row passes through them.
constexpr StageKind stage_kinds[] = {
    StageKind::of<Floor>("floor"),                     //
    StageKind::of<Outliers>("outliers"),               //
    StageKind::of<Power>("power"),                     //
    StageKind::of<DriverResponse>("driver_response"),  //
    StageKind::of<DriverEffects>("driver_effects"),    //
    StageKind::of<Smoothing>("smoothing"),             //
    StageKind::of<OwnScale>("own_scale"),              //
    StageKind::of<Anchor>("anchor"),                   //
    StageKind::of<Scale>("scale"),                     //
    StageKind::of<Confinement>("confinement"),         //
};

}  // namespace

void pass_through(const Stage& stage, Matrix& rows) {
  Vector memory(stage.memory_size());
  Vector errors(rows.cols());
  stage.start(rows, memory);
  for (Index t = 0; t < rows.rows(); ++t) {
    stage.notice(rows.row(t), memory);
    stage.forward(rows.row(t), memory);
    if (!stage.follows()) continue;
    std::ranges::replace_copy_if(
        rows.row(t), errors.begin(), [](double x) { return std::isnan(x); }, 0.0);
    stage.advance(errors, memory);
  }
}

Stages::Stages(StageContext context, std::span<const ConstView> series) {
  std::vector<Matrix> copies;
  for (const StageKind& kind : stage_kinds) {
    if (!kind.is_wanted(context.options)) continue;
    if (!stages_.empty() && !stages_.back().stage->is_idle_in_training()) {
      if (copies.empty()) copies = std::vector<Matrix>(series.begin(), series.end());
      for (Matrix& rows : copies) pass_through(*stages_.back().stage, rows);
    }
    const std::vector<ConstView> passed(copies.begin(), copies.end());
    add(kind.name, kind.fit(context, copies.empty() ? series : passed));
    context.is_followed = follows();
  }
}

Stages::Stages(StageContext context, const Value& stored) {
  for (const StageKind& kind : stage_kinds) {
    if (const Value* own = stored.find(kind.name)) add(kind.name, kind.restore(context, *own));
    context.is_followed = follows();
  }
  require(stages_.size() == stored.map().size(), "it has a stage that is not known");
}

Value Stages::store() const {
  Value stored;
  for (const Entry& entry : stages_) stored.set(entry.name, entry.stage->store());
  return stored;
}

void Stages::add(std::string_view name, StagePtr stage) {
  if (!follows() && !stage->follows()) ++first_follower_;
  stages_.push_back({name, std::move(stage), memory_size_});
  memory_size_ += stages_.back().stage->memory_size();
}

Vector Stages::start(ConstView opening) const {
  Vector memory(memory_size_);
  Index readers =
      std::ranges::count_if(stages_, [](const Entry& e) { return e.stage->starts_from_all(); });
  Matrix rows = readers > 0 ? Matrix(opening) : Matrix();
  for (const Entry& entry : stages_) {
    entry.stage->start(readers > 0 ? ConstView(rows) : opening,
                       std::span(memory).subspan(entry.first));
    readers -= entry.stage->starts_from_all() ? 1 : 0;
    if (readers > 0) pass_through(*entry.stage, rows);
  }
  return memory;
}

bool Stages::can_read(std::span<const double> row) const {
  return std::ranges::all_of(stages_, [&](const Entry& e) { return e.stage->can_read(row); });
}

}  // namespace millpond::forecasting
