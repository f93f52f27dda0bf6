#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "base/fields.hpp"
#include "millpond/millpond.hpp"

// The module `millpond._core` is private. The Python package gives it float64 arrays of the right
// number of dimensions and settings as plain data, and holds the signatures that users see.

namespace millpond::python {

namespace nb = nanobind;

Value to_value(nb::handle object, int depth = 0);
nb::object to_python(const Value& value);
nb::object to_numpy(Matrix matrix);

/// For the length of a call: releases the GIL, and stops on Ctrl-C.
class Computation {
 public:
  Computation();

 private:
  nb::gil_scoped_release release_;
  Interruptible watch_;
};
using Computing = nb::call_guard<Computation>;

/// Lets the class be stored in, and restored from, a ModelFile.
template <class Model>
nb::class_<Model> model_class(nb::module_& module, const char* name) {
  return nb::class_<Model>(module, name)
      .def_static(
          "from_file", [](const ModelFile& file) { return file.as<Model>(); }, Computing())
      .def(
          "to_file",
          [](const Model& model, Value notes) { return ModelFile::of(model, std::move(notes)); },
          Computing());
}

/// What the tasks that put a readout on a reservoir have in common.
template <class Model, class Options>
nb::class_<Model> task_class(nb::module_& module, const char* name) {
  return model_class<Model>(module, name)
      .def_static("create",
                  [](const Value& reservoir, const Value& settings) {
                    return Model(*make_reservoir(reservoir), read_options<Options>(settings));
                  })
      .def("with_settings",
           [](const Model& model, const Value& changes) { return model.with(changes); })
      .def("reservoir", [](const Model& model) { return model.reservoir()->settings(); })
      .def("settings", [](const Model& model) { return write_options(model.options()); })
      .def("readout", [](const Model& model) { return model.readout(); }, Computing());
}

void bind_activation(nb::module_& module);
void bind_reservoir(nb::module_& module);
void bind_custom_reservoir(nb::module_& module);
void bind_readout(nb::module_& module);
void bind_measures(nb::module_& module);
void bind_systems(nb::module_& module);
void bind_model_file(nb::module_& module);
void bind_forecaster(nb::module_& module);
void bind_diagnostics(nb::module_& module);
void bind_regressor(nb::module_& module);
void bind_classifier(nb::module_& module);
void bind_detector(nb::module_& module);
void bind_sweep(nb::module_& module);
Value summary_of(const Backtest::Method& method);

void bind_backtest(nb::module_& module);
void bind_panel(nb::module_& module);
void bind_tune(nb::module_& module);
void bind_sorn(nb::module_& module);
void bind_cells(nb::module_& module);

}  // namespace millpond::python

// NOLINTBEGIN(readability-identifier-naming, bugprone-exception-escape): nanobind sets the form
namespace nanobind::detail {

/// The memory of a contiguous array of doubles, with no conversions: it is the caller's own, which
/// outlives the call.
template <class Use>
bool with_doubles(handle source, Use use) noexcept {
  Py_buffer buffer;
  if (PyObject_GetBuffer(source.ptr(), &buffer, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return false;
  }
  const bool fits = std::string_view(buffer.format) == "d" && use(buffer);
  PyBuffer_Release(&buffer);
  return fits;
}

/// A caster may not throw, or a list of results that exhausts memory would end the process.
template <class Make>
handle made_or_null(const Make& make) noexcept {
  try {
    return make().release();
  } catch (python_error& error) {
    error.restore();
  } catch (...) {
    PyErr_NoMemory();
  }
  return {};
}

template <>
struct type_caster<millpond::ConstView> {
  NB_TYPE_CASTER(millpond::ConstView, const_name("numpy.ndarray"))

  bool from_python(handle source, uint8_t, cleanup_list*) noexcept {
    return with_doubles(source, [&](const Py_buffer& buffer) {
      if (buffer.ndim != 2) return false;
      value = {static_cast<const double*>(buffer.buf), buffer.shape[0], buffer.shape[1]};
      return true;
    });
  }
};

template <class Number>
struct type_caster<std::span<Number>> {
  NB_TYPE_CASTER(std::span<Number>, const_name("numpy.ndarray"))

  bool from_python(handle source, uint8_t, cleanup_list*) noexcept {
    return with_doubles(source, [&](const Py_buffer& buffer) {
      value = {static_cast<Number*>(buffer.buf), buffer.len / sizeof(double)};
      return std::is_const_v<Number> || buffer.readonly == 0;
    });
  }

  /// A copy. NumPy's own constructor is several times as quick as wrapping our memory.
  static handle from_cpp(std::span<Number> numbers, rv_policy, cleanup_list*) noexcept {
    return made_or_null([&] {
      static constinit PyObject* empty = nullptr;  // a guarded static could deadlock with the GIL
      if (empty == nullptr) empty = getattr(module_::import_("numpy"), "empty").release().ptr();
      object array = handle(empty)(numbers.size());
      with_doubles(array, [&](const Py_buffer& buffer) {
        std::ranges::copy(numbers, static_cast<double*>(buffer.buf));
        return true;
      });
      return array;
    });
  }
};

template <>
struct type_caster<millpond::Matrix> {
  NB_TYPE_CASTER(millpond::Matrix, const_name("numpy.ndarray"))

  static handle from_cpp(millpond::Matrix matrix, rv_policy, cleanup_list*) noexcept {
    return made_or_null([&] { return millpond::python::to_numpy(std::move(matrix)); });
  }
};

template <>
struct type_caster<millpond::Value> {
  NB_TYPE_CASTER(millpond::Value, const_name("object"))

  bool from_python(handle source, uint8_t, cleanup_list*) noexcept {
    try {
      value = millpond::python::to_value(source);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }
  static handle from_cpp(const millpond::Value& source, rv_policy, cleanup_list*) noexcept {
    return made_or_null([&] { return millpond::python::to_python(source); });
  }
};

}  // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming, bugprone-exception-escape)
