#include "tasks/format_1.hpp"

#include "base/fields.hpp"
#include "millpond/tasks/classifier.hpp"
#include "millpond/tasks/online_regressor.hpp"
#include "millpond/tasks/regressor.hpp"
#include "tasks/forecasting/error_pool.hpp"
#include "tasks/scaling.hpp"

namespace millpond {
namespace {

Value as_it_behaved(const Value& options) {
  return options.with({{"robust", false}, {"scale_each", false}});
}

Value described_member(const Value& old) {
  return old.with({{"options", as_it_behaved(old["options"])}, {"baseline", ""}});
}

Vector with_opening(const Value& rates) {
  Vector numbers = rates.numbers();
  numbers.push_back(3);
  return numbers;
}

/// Its one transform becomes stages, which start from all of a history as they did.
Value fitted_member(const Value& old) {
  const auto options = read_options<ForecasterOptions>(old["options"]);
  const Value& transform = old["transform"];
  const Scaling data = Scaling::restore(transform["data"]);
  const forecasting::Roles roles(options, data.columns());
  Value stages{{"scale", transform["model"]}};
  if (options.power != 1) stages.set("power", {});
  if (!transform["smoothing"].list().empty())
    stages.set("smoothing", {{"rates", list_of(transform["smoothing"].list(), with_opening)},
                             {"jumps", Vector(roles.fed_back.size(), infinity)},
                             {"watches", Value::List()}});
  if (transform["limits"].matrix().size() > 0) stages.set("confinement", transform["limits"]);
  Vector memory = old["memory"].numbers();
  memory.insert(memory.begin(), options.power == 0 ? roles.fed_back.size() : 0, 0.0);
  return old.with(
      {{"stages", stages},
       {"options", as_it_behaved(old["options"])},
       {"memory", memory},
       {"window", {}},
       {"filter", {}},
       {"replay", {}},
       {"has_physics", false},
       {"inside", (options.standardise ? Scaling::identity(data.columns()) : data).store()},
       {"errors", forecasting::ErrorPool(std::ssize(roles.outputs)).store()},
       {"unseen", Vector(roles.outputs.size())},
       {"outputs", data.only(roles.outputs).store()},
       {"opening_rows", limits::steps},
       {"warmup", options.warmup.value_or(0)}});
}

}  // namespace

Value from_format_1(std::string_view kind, const Value& model) {
  if (kind == Regressor::kind) return model.with({{"settling_steps", 0}});
  if (kind == OnlineRegressor::kind) return model.with({{"scale", {}}});
  if (kind == Classifier::kind) {
    Value::List members{model};
    std::ranges::copy(model["others"].list(), std::back_inserter(members));
    for (Value& member : members) {
      if (const Value* readout = member.find("readout"))
        member.set("offsets", Vector((*readout)["intercept"].numbers().size()));
    }
    return {{"members", members}};
  }
  if (kind != Forecaster::kind) return model;
  const Value::List& members = model["members"].list();
  const Value trimmed = model.find("trimmed") != nullptr ? model["trimmed"] : Value(0);
  const bool is_fitted = !members.empty() && members.front().find("network") != nullptr;
  const Value end = is_fitted
                        ? Value{{"members", list_of(members, fitted_member)}, {"trimmed", trimmed}}
                        : Value();
  const Value* table = model.find("calibration");
  const bool has_table = table != nullptr && !table->is_none();
  return {{"members", list_of(members, described_member)},
          {"trimmed", trimmed},
          {"end", end},
          {"calibration", has_table ? write_options(Calibration()) : Value()},
          {"error_table", has_table ? *table : Value()}};
}

}  // namespace millpond
