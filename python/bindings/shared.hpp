#pragma once

#include "common.hpp"

namespace millpond::python {

/// A Python object that any thread may hold, call and drop.
class Shared {
 public:
  explicit Shared(nb::object object)
      : object_(new nb::object(std::move(object)), [](nb::object* held) {
          const nb::gil_scoped_acquire acquire;
          delete held;
        }) {}

  /// An exception from the method passes up through C++ and reaches the caller as it was raised.
  template <class Result, class... Arguments>
  Result call(const char* method, const Arguments&... arguments) const {
    const nb::gil_scoped_acquire acquire;
    nb::object result = object_->attr(method)(arguments...);
    if constexpr (std::is_same_v<Result, Shared>) {
      return Shared(std::move(result));
    } else if constexpr (std::is_same_v<Result, Matrix>) {
      return Matrix(nb::cast<ConstView>(result));
    } else {
      return nb::cast<Result>(result);
    }
  }

 private:
  std::shared_ptr<nb::object> object_;
};

}  // namespace millpond::python
