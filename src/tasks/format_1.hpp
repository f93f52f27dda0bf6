#pragma once

#include "millpond/base/value.hpp"

namespace millpond {

/// What a model file of format 1 holds, as today's classes restore it.
Value from_format_1(std::string_view kind, const Value& model);

}  // namespace millpond
