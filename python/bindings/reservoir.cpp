#include "common.hpp"

namespace millpond::python {

void bind_reservoir(nb::module_& module) {
  module.def("reservoir_settings",
             [](const Value& settings) { return make_reservoir(settings)->settings(); });
  module.def(
      "esn_weights",
      [](const Value& settings, const Value& inputs) -> Value {
        const Esn esn(read_options<EsnOptions>(settings.without("kind")));
        const EsnWeights weights = esn.weights(inputs.integer("inputs"));
        return {{"recurrent", weights.recurrent.to_value()},
                {"input", weights.input},
                {"bias", weights.bias}};
      },
      Computing());

  module.def(
      "esn_adapt",
      [](const Value& settings, const std::vector<ConstView>& sequences) {
        return Esn(read_options<EsnOptions>(settings.without("kind"))).adapt(sequences).settings();
      },
      Computing());
  module.def(
      "stored_network",
      [](const Value& settings, const Value& inputs) {
        return make_reservoir(settings)->build(inputs.integer("inputs"))->store();
      },
      Computing());
  module.def("require_room", [](const Value& settings, Index rows) {
    make_reservoir(settings)->require_room(rows);
  });
  module.def("reservoir_with", [](const Value& settings, const Value& changes) {
    return make_reservoir(settings)->with(changes)->settings();
  });

  model_class<Stream>(module, "Stream")
      .def_static(
          "build",
          [](const Value& settings, const Value& inputs) {
            return Stream(make_reservoir(settings)->build(inputs.integer("inputs")));
          },
          Computing())
      .def("copy", [](const Stream& stream) { return stream; })
      .def("step", &Stream::step)
      .def("run", &Stream::run, Computing())
      .def("state", [](const Stream& stream) { return std::span(stream.state()); })
      .def("set_state", &Stream::set_state)
      .def("reset", &Stream::reset);
}

}  // namespace millpond::python
