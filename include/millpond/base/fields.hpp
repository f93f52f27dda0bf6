#pragma once

#include <initializer_list>
#include <optional>
#include <type_traits>

#include "millpond/base/range.hpp"
#include "millpond/base/value.hpp"

namespace millpond {

/// Reads, checks and writes an options struct from one list of its fields. Each struct has a
///
///     void list_fields(Options& options, Fields& fields);
///
/// that calls `fields(name, member, range)` once for each member.
class Fields {
 public:
  /// `given` is a map whose entries replace the members of the same names.
  explicit Fields(Value given) : given_(std::move(given)) {}

  void operator()(std::string_view name, bool& member);
  void operator()(std::string_view name, Index& member, Range range = Range::at_least(0));
  void operator()(std::string_view name, double& member, Range range = {});
  void operator()(std::string_view name, Vector& member, Range range = {});
  void operator()(std::string_view name, std::vector<Index>& member, Range range);
  void operator()(std::string_view name, Matrix& member);
  void operator()(std::string_view name, std::string& member);
  void operator()(std::string_view name, std::vector<std::string>& member);
  void operator()(std::string_view name, Value& member);

  /// A member with `from_value` and `to_value` of its own.
  template <class Part>
    requires requires(Value value) { Part::from_value(value); }
  void operator()(std::string_view name, Part& member) {
    if (const Value* value = given_.find(name)) member = Part::from_value(*value);
    written_.set(name, member.to_value());
  }

  /// An empty optional is written as "auto"; none reads as empty too.
  template <class Inner, class... Rule>
  void automatic(std::string_view name, std::optional<Inner>& member, Rule... rule) {
    maybe(name, member, "auto", rule...);
  }
  template <class Inner, class... Rule>
  void optional(std::string_view name, std::optional<Inner>& member, Rule... rule) {
    maybe(name, member, Value(), rule...);
  }

  /// An enumeration, with the names of its values in order.
  template <class Enum>
  void choice(std::string_view name, Enum& member, std::initializer_list<std::string_view> names) {
    const Value* value = given_.find(name);
    if (value != nullptr) member = static_cast<Enum>(find_name(name, value->text(name), names));
    written_.set(name, names.begin()[static_cast<size_t>(member)]);
  }

  /// Every field that was listed. Throws if `given` has an entry that was not.
  Value finish(std::string_view what = "option") const;

 private:
  template <class Inner, class... Rule>
  void maybe(std::string_view name, std::optional<Inner>& member, const Value& empty,
             Rule... rule) {
    if (const Value* value = given_.find(name)) {
      const bool absent = value->is_none() || value->describe() == empty.describe();
      member = absent ? std::nullopt : std::optional(Inner{});
    }
    if (member) return (*this)(name, *member, rule...);
    written_.set(name, empty);
  }

  Value given_;
  Value written_ = Value::Map();
};

/// `options` with `settings` applied. Throws at an unknown name or a value out of range.
template <class Options>
Options read_options(const Value& settings, Options options = {}) {
  Fields fields(settings);
  list_fields(options, fields);
  fields.finish();
  return options;
}

template <class Options>
Options checked(Options options) {
  return read_options(Value(), std::move(options));
}

template <class Options>
Value write_options(Options options) {
  Fields fields{Value()};
  list_fields(options, fields);
  return fields.finish();
}

}  // namespace millpond
