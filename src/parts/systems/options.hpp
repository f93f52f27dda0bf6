#pragma once

#include "base/fields.hpp"
#include "millpond/parts/systems.hpp"

namespace millpond::systems {

void list_fields(LorenzOptions& options, Fields& fields);

}  // namespace millpond::systems
