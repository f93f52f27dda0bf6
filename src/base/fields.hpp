#pragma once

#include <algorithm>
#include <functional>

#include "base/checks.hpp"
#include "millpond/base/fields.hpp"

namespace millpond {

/// The keys of a map. They point into it.
std::vector<std::string_view> keys_of(const Value& map);

/// The entries of a map that have one of these names.
Value entries_among(const Value& map, const std::vector<std::string>& names);
/// Throws if the map has an entry by another name.
void require_option_names(const Value& map, const std::vector<std::string>& names);

/// A list of the items, each converted by `convert`.
template <class Items, class Convert = std::identity>
Value list_of(const Items& items, Convert convert = {}) {
  Value::List list;
  for (const auto& item : items) list.emplace_back(std::invoke(convert, item));
  return list;
}

}  // namespace millpond
