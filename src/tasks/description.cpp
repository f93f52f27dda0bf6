#include "millpond/tasks/description.hpp"

#include <algorithm>

#include "base/fields.hpp"

namespace millpond {

Value apply_to_reservoir(ReservoirPtr& reservoir, const Value& changes, const Value& task_options,
                         std::span<const std::string_view> other_names) {
  if (const Value* described = changes.find("reservoir")) {
    const bool only_kind = described->type() == Value::Type::text;
    reservoir = make_reservoir(only_kind ? Value{{"kind", *described}} : *described);
  }
  const std::vector<std::string> reservoir_names = reservoir->option_names();
  Value of_task;
  Value of_reservoir;
  for (const auto& [name, value] : changes.map()) {
    const bool for_task = task_options.find(name) != nullptr;
    const bool for_reservoir = std::ranges::contains(reservoir_names, name);
    require(!for_task || !for_reservoir || name == "seed", name,
            " is an option of both the task and its reservoir; give the reservoir's another name");
    if (for_task) of_task.set(name, value);
    if (for_reservoir) of_reservoir.set(name, value);
    if (for_task || for_reservoir || name == "reservoir" || name == "seed") continue;
    std::vector<std::string_view> known = keys_of(task_options);
    known.insert(known.end(), reservoir_names.begin(), reservoir_names.end());
    known.insert(known.end(), other_names.begin(), other_names.end());
    find_name("setting", name, known);
  }
  if (!of_reservoir.map().empty()) reservoir = reservoir->with(of_reservoir);
  return of_task;
}

}  // namespace millpond
