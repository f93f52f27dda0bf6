#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "millpond/base/matrix.hpp"

namespace millpond {

using Integers = std::vector<std::int32_t>;

/// Settings and stored models as data: JSON's types, plus arrays of numbers. It is what lets a
/// sweep, the tuner, the model file and Python name any option of any part.
///
///     Value settings{{"units", 100}, {"activation", "swish(beta=0.6)"}};
class Value {
 public:
  using List = std::vector<Value>;
  using Entry = std::pair<std::string, Value>;
  using Map = std::vector<Entry>;  ///< Keeps the order of insertion.

  Value() = default;
  Value(std::same_as<bool> auto flag) : data_(flag) {}
  template <std::integral Whole>
    requires(!std::same_as<Whole, bool>)
  Value(Whole number) : data_(static_cast<std::int64_t>(number)) {}
  Value(double number) : data_(number) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(Matrix numbers) : data_(std::make_shared<const Matrix>(std::move(numbers))) {}
  Value(const Vector& numbers) : Value(Matrix(as_column(numbers))) {}
  Value(Integers numbers) : data_(std::make_shared<const Integers>(std::move(numbers))) {}
  Value(List items);
  Value(Map entries);
  Value(std::initializer_list<Entry> entries);
  template <class Inner>
  Value(const std::optional<Inner>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(Value other) noexcept;
  ~Value();

  enum class Type { none, flag, integer, number, text, matrix, integers, list, map };
  Type type() const { return static_cast<Type>(data_.index()); }
  bool is_none() const { return type() == Type::none; }

  // Each throws WrongType, naming `name`, if the value is something else.
  bool flag(std::string_view name = "a value") const;
  std::int64_t integer(std::string_view name = "a value") const;
  double number(std::string_view name = "a value") const;
  const std::string& text(std::string_view name = "a value") const;
  const Matrix& matrix(std::string_view name = "a value") const;
  const Integers& integers(std::string_view name = "a value") const;
  const List& list(std::string_view name = "a value") const;
  const Map& map(std::string_view name = "a value") const;
  /// One number, a list of numbers or an array, flattened.
  Vector numbers(std::string_view name = "a value") const;

  /// The entry of a map, or null. None counts as an empty map here and in `set`.
  const Value* find(std::string_view key) const;
  /// The entry of a map. Throws if there is none.
  const Value& operator[](std::string_view key) const;
  Value& set(std::string_view key, Value value);
  /// A copy of this map with the entries of `changes` set.
  Value with(const Value& changes) const;
  /// A copy of this map that lacks `key`.
  Value without(std::string_view key) const;

  /// Arrays are compared by their contents, and 1 equals 1.0.
  bool operator==(const Value& other) const;

  /// Short text for messages and table cells. Numbers in it read back exactly. A map with a
  /// "label" is shown as that.
  std::string describe() const;

 private:
  std::variant<std::monostate, bool, std::int64_t, double, std::string,
               std::shared_ptr<const Matrix>, std::shared_ptr<const Integers>, List, Map>
      data_;
};

}  // namespace millpond
