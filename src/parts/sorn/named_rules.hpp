#pragma once

#include "millpond/parts/sorn_learning.hpp"

namespace millpond::sorn {

/// Throws unless `register_rule` has been given that name.
PlasticityRule rule_named(const std::string& name);

}  // namespace millpond::sorn
