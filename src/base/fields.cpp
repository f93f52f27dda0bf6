#include "base/fields.hpp"

namespace millpond {

void Fields::operator()(std::string_view name, bool& member) {
  if (const Value* value = given_.find(name)) member = value->flag(name);
  written_.set(name, member);
}

void Fields::operator()(std::string_view name, Index& member, Range range) {
  if (const Value* value = given_.find(name)) member = value->integer(name);
  range.check(name, member);
  written_.set(name, member);
}

void Fields::operator()(std::string_view name, double& member, Range range) {
  if (const Value* value = given_.find(name)) member = value->number(name);
  range.check(name, member);
  written_.set(name, member);
}

void Fields::operator()(std::string_view name, Vector& member, Range range) {
  if (const Value* value = given_.find(name)) member = value->numbers(name);
  require(!member.empty(), name, " must hold at least one number");
  for (const double number : member) range.check(name, number);
  written_.set(name, member.size() == 1 ? Value(member[0]) : list_of(member));
}

void Fields::operator()(std::string_view name, std::vector<Index>& member, Range range) {
  if (const Value* value = given_.find(name)) {
    member.clear();
    for (const Value& item : value->list(name)) member.push_back(item.integer(name));
  }
  for (const Index number : member) range.check(name, number);
  written_.set(name, list_of(member));
}

void Fields::operator()(std::string_view name, Matrix& member) {
  if (const Value* value = given_.find(name)) member = value->matrix(name);
  require_finite(name, member);
  written_.set(name, member);
}

void Fields::operator()(std::string_view name, std::string& member) {
  if (const Value* value = given_.find(name)) member = value->text(name);
  written_.set(name, member);
}

void Fields::operator()(std::string_view name, std::vector<std::string>& member) {
  if (const Value* value = given_.find(name)) {
    member.clear();
    for (const Value& item : value->list(name)) member.push_back(item.text(name));
  }
  written_.set(name, list_of(member));
}

void Fields::operator()(std::string_view name, Value& member) {
  if (const Value* value = given_.find(name)) member = *value;
  written_.set(name, member);
}

Value Fields::finish(std::string_view what) const {
  const auto known = keys_of(written_);
  for (const std::string_view key : keys_of(given_)) find_name(what, key, known);
  return written_;
}

std::vector<std::string_view> keys_of(const Value& map) {
  std::vector<std::string_view> keys;
  for (const auto& entry : map.map()) keys.emplace_back(entry.first);
  return keys;
}

Value entries_among(const Value& map, const std::vector<std::string>& names) {
  Value::Map entries = map.map();
  std::erase_if(entries, [&](const Value::Entry& entry) {
    return !std::ranges::contains(names, entry.first);
  });
  return entries;
}

void require_option_names(const Value& map, const std::vector<std::string>& names) {
  const std::vector<std::string_view> known(names.begin(), names.end());
  for (const std::string_view key : keys_of(map)) find_name("option", key, known);
}

}  // namespace millpond
