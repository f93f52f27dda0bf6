#include "common.hpp"

namespace millpond::python {

void bind_detector(nb::module_& module) {
  module.def("check_detector",
             [](const Value& options) { read_options<DetectorOptions>(options); });
  model_class<Detector>(module, "Detector")
      .def_static(
          "fitted",
          [](const Value& options, ConstView series) {
            return Detector(read_options<DetectorOptions>(options)).fit(series);
          },
          Computing())
      .def("settings", [](const Detector& model) { return write_options(model.options()); })
      .def(
          "scores",
          [](const Detector& model, ConstView series) {
            return Matrix(as_column(model.scores(series)));
          },
          Computing())
      .def(
          "detect",
          [](const Detector& model, ConstView series) {
            return list_of(model.detect(series), [](const Event& event) -> Value {
              return Value::List{event.start, event.end, event.score, list_of(event.channels)};
            });
          },
          Computing())
      .def("threshold", &Detector::threshold)
      .def("stream", &Detector::stream, nb::arg().none(), Computing());

  model_class<DetectionStream>(module, "DetectionStream")
      .def("step", &DetectionStream::step)
      .def(
          "run",
          [](DetectionStream& live, ConstView rows) { return Matrix(as_column(live.run(rows))); },
          Computing())
      .def("channel_scores", &DetectionStream::channel_scores)
      .def("threshold", &DetectionStream::threshold)
      .def("delay", &DetectionStream::delay);
}

}  // namespace millpond::python
