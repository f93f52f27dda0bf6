#include "common.hpp"

namespace millpond::python {
namespace {

/// Runs a function of two spans over a one-row array.
Matrix map_row(ConstView x, const auto& function) {
  Matrix y = Matrix::uninitialised(1, x.cols);
  function(x.row(0), y.row(0));
  return y;
}

}  // namespace

void bind_activation(nb::module_& module) {
  nb::class_<Activation>(module, "Activation")
      .def_static("from_value", &Activation::from_value, nb::arg().none())
      .def_static("from_function", &Activation::from_function)
      .def_static("from_samples", &Activation::from_samples, Computing())
      .def("named", &Activation::named)
      .def("equals", &Activation::operator==)
      .def_static("names", &Activation::names)
      .def("to_value", &Activation::to_value)
      .def("to_string", &Activation::to_string)
      .def("name", &Activation::name)
      .def("parameters", &Activation::parameters)
      .def("with_parameters", &Activation::with)
      .def(
          "values", [](const Activation& f, ConstView x) { return map_row(x, f); }, Computing())
      .def(
          "derivative",
          [](const Activation& f, ConstView x, int order) {
            return map_row(x, [&](auto in, auto out) { f.derivative(in, out, order); });
          },
          Computing())
      .def(
          "curvature",
          [](const Activation& f, ConstView x) {
            return map_row(x, [&](auto in, auto out) { f.curvature(in, out); });
          },
          Computing());
}

}  // namespace millpond::python
