#include "common.hpp"

namespace millpond::python {

void bind_model_file(nb::module_& module) {
  nb::class_<ModelFile>(module, "ModelFile")
      .def_ro("kind", &ModelFile::kind)
      .def_ro("version", &ModelFile::version)
      .def_ro("notes", &ModelFile::notes)
      .def_static("read", &ModelFile::read, Computing())
      .def("write", &ModelFile::write, Computing())
      .def_static("from_bytes",
                  [](const nb::bytes& bytes) {
                    return ModelFile::from_bytes({bytes.c_str(), bytes.size()});
                  })
      .def("to_bytes", [](const ModelFile& file) {
        const std::string bytes = file.to_bytes();
        return nb::bytes(bytes.data(), bytes.size());
      });
}

}  // namespace millpond::python
