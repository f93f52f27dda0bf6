#include "parts/sorn/named_rules.hpp"

#include <map>
#include <mutex>

#include "base/checks.hpp"

namespace millpond {
namespace {

struct NamedRules {
  std::mutex mutex;
  std::map<std::string, PlasticityRule> by_name;
};

/// It is never destroyed, since a rule may belong to an interpreter that has gone by then.
NamedRules& named_rules() {
  static auto* const rules = new NamedRules;
  return *rules;
}

}  // namespace

void register_rule(const std::string& name, PlasticityRule rule) {
  require(rule != nullptr, "the rule '", name, "' is empty");
  const std::scoped_lock lock(named_rules().mutex);
  std::swap(named_rules().by_name[name], rule);
}

PlasticityRule sorn::rule_named(const std::string& name) {
  const std::scoped_lock lock(named_rules().mutex);
  const auto found = named_rules().by_name.find(name);
  require(found != named_rules().by_name.end(), "no plasticity rule is called '", name,
          "' in this process; give it to register_rule first");
  return found->second;
}

}  // namespace millpond
