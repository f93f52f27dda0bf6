#include "base/files.hpp"
#include "base/kernels/kernels.hpp"
#include "common.hpp"

namespace millpond::python {
namespace {

void raise_in_python(const std::exception_ptr& thrown, void*) {
  const auto raise = [](const nb::object& error) {
    PyErr_SetObject(error.type().ptr(), error.ptr());
  };
  // A message may quote bytes from a damaged file.
  const auto text = [](const std::exception& error) {
    return nb::bytes(error.what()).attr("decode")("utf-8", "replace");
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Diverged& error) {
    raise(nb::module_::import_("millpond").attr("Diverged")(error.what(), error.partial()));
  } catch (const WrongType& error) {
    raise(nb::handle(PyExc_TypeError)(text(error)));
  } catch (const std::invalid_argument& error) {
    raise(nb::handle(PyExc_ValueError)(text(error)));
  } catch (const std::filesystem::filesystem_error& error) {
    raise(nb::handle(PyExc_OSError)(error.code().value(), error.code().message(),
                                    nb::str(nb::cast(error.path1()))));
  }
}

}  // namespace
}  // namespace millpond::python

NB_MODULE(_core, module) {  // NOLINT: the macro is nanobind's
  using namespace millpond;
  using namespace millpond::python;
  nb::register_exception_translator(raise_in_python);
  nb::set_leak_warnings(false);  // they fire for any model still alive in a daemon thread at exit
  module.attr("version") = MILLPOND_VERSION;
  module.attr("instruction_set") = kernels::active().name;
  module.def("find_name", [](std::string_view what, std::string_view name,
                             const std::vector<std::string>& known) {
    return find_name(what, name, std::vector<std::string_view>(known.begin(), known.end()));
  });
  module.def("read_file", [](const std::filesystem::path& path) {
    const std::string bytes = read_file(path);
    return nb::bytes(bytes.data(), bytes.size());
  });
  module.def("write_file", [](const std::filesystem::path& path, const nb::bytes& bytes) {
    const std::string_view contents(bytes.c_str(), bytes.size());
    const Computation released;  // a pipe's reader may be another thread
    write_file(path, contents);
  });
  bind_model_file(module);
  bind_activation(module);
  bind_reservoir(module);
  bind_custom_reservoir(module);
  bind_readout(module);
  bind_measures(module);
  bind_systems(module);
  bind_forecaster(module);
  bind_diagnostics(module);
  bind_regressor(module);
  bind_classifier(module);
  bind_detector(module);
  bind_sweep(module);
  bind_backtest(module);
  bind_panel(module);
  bind_tune(module);
  bind_sorn(module);
  bind_cells(module);
}
