#include "common.hpp"

namespace millpond::python {

void bind_systems(nb::module_& module) {
  nb::class_<systems::Trajectory>(module, "Trajectory")
      .def("take_rows", [](systems::Trajectory& trajectory) { return std::move(trajectory.rows); })
      .def_ro("channels", &systems::Trajectory::channels)
      .def_ro("dt", &systems::Trajectory::dt)
      .def_ro("lyapunov_exponent", &systems::Trajectory::lyapunov_exponent);
  module.def("system_names", &systems::names);
  module.def(
      "generate",
      [](std::string_view name, const Value& steps, const Value& settings) {
        return systems::generate(name, steps.integer("steps"), settings);
      },
      Computing());
}

}  // namespace millpond::python
