#include "base/statistics.hpp"
#include "common.hpp"

namespace millpond::python {

void bind_diagnostics(nb::module_& module) {
  module.def(
      "state_entropy", [](ConstView states) { return Matrix(as_row(state_entropy(states))); },
      Computing());
  module.def("correlation", [](const Vector& x, const Vector& y) {
    require(x.size() == y.size(), "x and y must have one length");
    return correlation(x, y);
  });
}

}  // namespace millpond::python
