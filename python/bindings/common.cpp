#include "common.hpp"

#include <chrono>

namespace millpond::python {

Value to_value(nb::handle object, int depth) {
  require(depth < limits::nesting, "settings are nested too deeply");
  if (object.is_none()) return {};
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::int_>(object)) return nb::cast<std::int64_t>(object);
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (nb::isinstance<nb::str>(object)) return nb::cast<std::string>(object);
  if (nb::isinstance<nb::dict>(object)) {
    Value::Map entries;
    for (const auto [key, item] : nb::borrow<nb::dict>(object)) {
      entries.emplace_back(nb::cast<std::string>(key), to_value(item, depth + 1));
    }
    return entries;
  }
  if (nb::isinstance<nb::list>(object)) {
    Value::List items;
    for (const nb::handle item : object) items.push_back(to_value(item, depth + 1));
    return items;
  }
  nb::ndarray<const std::int32_t, nb::ndim<1>, nb::c_contig> integers;
  if (nb::try_cast(object, integers, false)) {
    return Integers(integers.data(), integers.data() + integers.size());
  }
  return Matrix(nb::cast<ConstView>(object));
}

nb::object to_numpy(Matrix matrix) {
  auto* owned = new Matrix(std::move(matrix));
  const nb::capsule owner(owned, [](void* held) noexcept { delete static_cast<Matrix*>(held); });
  return nb::ndarray<nb::numpy, double>(
             owned->data(),
             {static_cast<size_t>(owned->rows()), static_cast<size_t>(owned->cols())}, owner)
      .cast();
}

nb::object to_python(const Value& value) {
  switch (value.type()) {
    case Value::Type::none:
      return nb::none();
    case Value::Type::flag:
      return nb::cast(value.flag());
    case Value::Type::integer:
      return nb::cast(value.integer());
    case Value::Type::number:
      return nb::cast(value.number());
    case Value::Type::text:
      return nb::str(value.text().data(), value.text().size());
    case Value::Type::matrix:
      return to_numpy(value.matrix());
    case Value::Type::integers:
      return nb::ndarray<nb::numpy, const std::int32_t>(value.integers().data(),
                                                        {value.integers().size()})
          .cast(nb::rv_policy::copy);
    case Value::Type::list: {
      nb::list items;
      for (const Value& item : value.list()) items.append(to_python(item));
      return items;
    }
    case Value::Type::map:
      break;
  }
  nb::dict entries;
  for (const auto& [key, item] : value.map()) entries[to_python(key)] = to_python(item);
  return entries;
}

Computation::Computation()
    : watch_([last = std::chrono::steady_clock::now()]() mutable {
        const auto now = std::chrono::steady_clock::now();
        if (now - last < std::chrono::milliseconds(50)) return;
        last = now;
        const nb::gil_scoped_acquire acquire;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
      }) {}

}  // namespace millpond::python
