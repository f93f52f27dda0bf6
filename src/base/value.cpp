#include "millpond/base/value.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"

namespace millpond {
namespace {

template <class Held, class Variant>
const Held& held(const Variant& data, const Value& value, std::string_view name,
                 std::string_view expected) {
  if (const auto* found = std::get_if<Held>(&data)) return *found;
  const char* quote = value.type() == Value::Type::text ? "'" : "";
  throw WrongType(concat(name, " must be ", expected, ", got ", quote, value.describe(), quote));
}

}  // namespace

// Out of line, so that each user does not compile the variant's machinery again.
Value::Value(List items) : data_(std::move(items)) {}
Value::Value(Map entries) : data_(std::move(entries)) {}
Value::Value(std::initializer_list<Entry> entries) : data_(Map(entries)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value::~Value() = default;
Value& Value::operator=(Value other) noexcept {  // NOLINT(bugprone-exception-escape): only moves
  data_ = std::move(other.data_);
  return *this;
}

bool Value::flag(std::string_view name) const {
  return held<bool>(data_, *this, name, "true or false");
}

std::int64_t Value::integer(std::string_view name) const {
  const auto* number = std::get_if<double>(&data_);
  if (number != nullptr && std::abs(*number) < 0x1p63 && *number == std::floor(*number)) {
    return static_cast<std::int64_t>(*number);
  }
  return held<std::int64_t>(data_, *this, name, "a whole number");
}

double Value::number(std::string_view name) const {
  if (const auto* whole = std::get_if<std::int64_t>(&data_)) return real(*whole);
  return held<double>(data_, *this, name, "a number");
}

const std::string& Value::text(std::string_view name) const {
  return held<std::string>(data_, *this, name, "text");
}

const Matrix& Value::matrix(std::string_view name) const {
  return *held<std::shared_ptr<const Matrix>>(data_, *this, name, "an array of numbers");
}

const Integers& Value::integers(std::string_view name) const {
  return *held<std::shared_ptr<const Integers>>(data_, *this, name, "an array of whole numbers");
}

const Value::List& Value::list(std::string_view name) const {
  return held<List>(data_, *this, name, "a list");
}

const Value::Map& Value::map(std::string_view name) const {
  static const Map empty;
  return is_none() ? empty : held<Map>(data_, *this, name, "a table of settings");
}

Vector Value::numbers(std::string_view name) const {
  if (type() == Type::matrix) return {matrix().begin(), matrix().end()};
  if (type() != Type::list) return {number(name)};
  Vector values;
  for (const Value& item : list()) values.push_back(item.number(name));
  return values;
}

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(map(), key, &Entry::first);
  return found == map().end() ? nullptr : &found->second;
}

const Value& Value::operator[](std::string_view key) const {
  const Value* found = find(key);
  if (found == nullptr) refuse("'", key, "' is missing");
  return *found;
}

Value& Value::set(std::string_view key, Value value) {
  if (map().empty()) data_ = Map();
  auto& entries = std::get<Map>(data_);
  const auto found = std::ranges::find(entries, key, &Entry::first);
  if (found == entries.end()) {
    entries.emplace_back(key, std::move(value));
  } else {
    found->second = std::move(value);
  }
  return *this;
}

Value Value::with(const Value& changes) const {
  Value result = map();
  for (const auto& [key, value] : changes.map()) result.set(key, value);
  return result;
}

Value Value::without(std::string_view key) const {
  Map entries = map();
  std::erase_if(entries, [&](const Entry& entry) { return entry.first == key; });
  return entries;
}

bool Value::operator==(const Value& other) const {
  const bool is_number = type() == Type::integer || type() == Type::number;
  if (type() != other.type())
    return is_number && (other.type() == Type::integer || other.type() == Type::number) &&
           number() == other.number();
  if (type() == Type::matrix) return matrix() == other.matrix();
  return type() == Type::integers ? integers() == other.integers() : data_ == other.data_;
}

std::string Value::describe() const {
  std::string items;
  const auto add = [&](const std::string& item) { items += (items.empty() ? "" : ", ") + item; };
  switch (type()) {
    case Type::none:
      return "none";
    case Type::flag:
      return flag() ? "true" : "false";
    case Type::integer:
      return to_text(integer());
    case Type::number:
      return to_text(number());
    case Type::text:
      return text();
    case Type::matrix:
      return concat("an array of ", matrix().rows(), " by ", matrix().cols());
    case Type::integers:
      return concat("an array of ", integers().size());
    case Type::list:
      for (const Value& item : list()) add(item.describe());
      return "[" + items + "]";
    case Type::map:
      if (const Value* label = find("label")) return label->describe();
      for (const auto& [key, item] : map()) add(key + "=" + item.describe());
  }
  return "{" + items + "}";
}

}  // namespace millpond
