#include "base/statistics.hpp"
#include "common.hpp"

namespace millpond::python {

void bind_diagnostics(nb::module_& module) {
  module.def(
      "state_entropy", [](ConstView states) { return Matrix(as_row(state_entropy(states))); },
      Computing());
  module.def("effective_rank", &effective_rank, Computing());
  module.def("memory_capacity", &memory_capacity, Computing());
  module.def("processing_capacity", &processing_capacity, Computing());
  module.def(
      "conditional_lyapunov_spectrum",
      [](const Value& reservoir, ConstView inputs, Index count) {
        return conditional_lyapunov_spectrum(*make_reservoir(reservoir), inputs, count);
      },
      Computing());
  module.def(
      "attractor_statistics",
      [](ConstView series) -> Value {
        const AttractorStatistics found = attractor_statistics(series);
        return Value::List{found.means, found.deviations, found.correlation_dimension};
      },
      Computing());
  module.def(
      "attractor_distance",
      [](ConstView run, ConstView truth) {
        const AttractorDistance found = attractor_distance(run, truth);
        return std::pair(found.distribution, found.spectrum);
      },
      Computing());
  module.def("season_strength", season_strength, Computing());
  module.def("find_period", [](ConstView series) { return find_period(series); }, Computing());
  module.def("correlation", [](const Vector& x, const Vector& y) {
    require(x.size() == y.size(), "x and y must have one length");
    return correlation(x, y);
  });
}

}  // namespace millpond::python
