// For libFuzzer: whatever the bytes, a model is refused or is safe to use. `make fuzz` runs it.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <millpond/millpond.hpp>
#include <string>

#include "base/encoding.hpp"

namespace {

using namespace millpond;

void use(const ModelFile& file) {
  const Matrix inputs(5, 2, 1.0);
  const ConstView sequences[] = {inputs};
  if (file.kind == Forecaster::kind) {
    const auto model = file.as<Forecaster>();
    const Matrix forecast = model.forecast(3);
    model.forecast(3, {Matrix(40, model.channels(), 1.0)});
    model.interval(forecast);
    model.sample(3, 4);
  } else if (file.kind == ForecastStream::kind) {
    auto live = file.as<ForecastStream>();
    live.run(Matrix(3, live.channels(), 1.0));
    live.forecast(3);
  } else if (file.kind == PanelForecaster::kind) {
    const auto model = file.as<PanelForecaster>();
    model.interval(model.forecast(3));
  } else if (file.kind == RegressionStream::kind) {
    file.as<RegressionStream>().run(inputs);
  } else if (file.kind == Regressor::kind) {
    auto model = file.as<Regressor>();
    model.partial_fit(inputs, model.predict(inputs));
  } else if (file.kind == Classifier::kind) {
    file.as<Classifier>().predict(sequences);
  } else if (file.kind == SequenceRegressor::kind) {
    file.as<SequenceRegressor>().predict(sequences);
  } else if (file.kind == Detector::kind) {
    file.as<Detector>().detect(inputs);
  } else if (file.kind == DetectionStream::kind) {
    file.as<DetectionStream>().run(inputs);
  } else if (file.kind == OnlineRegressor::kind) {
    file.as<OnlineRegressor>().run(inputs, inputs);
  } else if (file.kind == Stream::kind) {
    file.as<Stream>().run(inputs);
  } else if (file.kind == Sorn::kind) {
    file.as<Sorn>().record(Matrix(5, 1), {.plastic = true, .spread = true});
  } else if (file.kind == SequenceModel::kind) {
    file.as<SequenceModel>().continue_prompt(Vector{0, 1}, 3, {.temperature = 1});
  } else {
    file.as<Readout>().predict(inputs);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  constexpr size_t checksum_bytes = 4;
  if (size < checksum_bytes) return 0;
  // With the checksum mended, changes reach the code behind it.
  std::string bytes(reinterpret_cast<const char*>(data), size - checksum_bytes);
  const std::uint32_t checksum = crc32(bytes);
  bytes.append(reinterpret_cast<const char*>(&checksum), checksum_bytes);
  // NOLINTBEGIN(bugprone-empty-catch): these are the documented refusals
  try {
    use(ModelFile::from_bytes(bytes));
  } catch (const std::invalid_argument&) {
  } catch (const OutOfMemory&) {
  } catch (const Diverged&) {
  }
  // NOLINTEND(bugprone-empty-catch)
  return 0;
}
